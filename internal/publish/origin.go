package publish

import (
	"context"
	"slices"
	"strings"

	"sotto/models"
)

// An origin says what a traced place was made of. With it, the author's later
// edits can be told from the target branch's, and from a move to another file.
type origin struct {
	// Base holds the target branch's lines that the place stood for, hunk by hunk.
	// It is empty for lines that were only added.
	Base []passage `json:"base,omitempty"`
	// Added holds the hashes of the distinctive lines that the change added there.
	Added []string `json:"added,omitempty"`
	// Elsewhere is how many copies of the place the change added to other files.
	Elsewhere int `json:"elsewhere,omitempty"`
}

// A passage is the hash of Span lines that are not blank.
type passage struct {
	Span int    `json:"span"`
	Code string `json:"code"`
}

// originOf returns nil for a finding with no trace.
func (p *poster) originOf(ctx context.Context, f models.Finding, t *trace) *origin {
	if t == nil {
		return nil
	}
	s := p.source(ctx, f.Path)
	from, to := p.traced(s, models.Place{Path: f.Path, StartLine: f.StartLine, EndLine: f.EndLine})
	first, last := s.numbers[from], s.numbers[to-1]
	var o origin
	var added []string
	for _, file := range p.Files {
		if file.Path != f.Path {
			o.Elsewhere += addedCopies(file, *t)
			continue
		}
		for _, h := range file.Hunks {
			if old := oldSide(h, first, last); len(old.lines) > 0 && len(o.Base) < maxLines {
				o.Base = append(o.Base, passage{len(old.lines), old.hash(0, len(old.lines))})
			}
		}
	}
	for _, l := range slices.Concat(p.diff.shown(f.Path, first, last)...) {
		if l.Kind == models.LineAdded {
			added = append(added, l.Text)
		}
	}
	o.Added = lineHashes(strings.Join(added, "\n"))
	return &o
}

// oldSide returns what a hunk had in place of the new lines from first to last.
func oldSide(h models.Hunk, first, last int) (old source) {
	var removed []models.Line // Those that the added lines at hand replace.
	for _, l := range h.Lines {
		within := first <= l.Number && l.Number <= last
		if l.Kind == models.LineRemoved {
			removed = append(removed, l)
			continue
		}
		if within && (l.Kind == models.LineAdded || l.Number > first) {
			for _, r := range removed {
				old.add(r.Text, r.Number)
			}
			removed = nil
		}
		if l.Kind == models.LineContext {
			if removed = nil; within {
				old.add(l.Text, l.Number)
			}
		}
	}
	return old
}

// addedCopies counts the copies of a trace's code in which a change added a line.
func addedCopies(f models.File, t trace) (copies int) {
	for _, h := range f.Hunks {
		var s source
		var added []bool
		for _, l := range h.Lines {
			if l.Kind != models.LineRemoved && s.add(l.Text, l.Number) {
				added = append(added, l.Kind == models.LineAdded)
			}
		}
		for i := 0; t.Span > 0 && t.Span <= len(s.lines)-i; i++ {
			if slices.Contains(added[i:i+t.Span], true) && s.hash(i, i+t.Span) == t.Code {
				copies++
			}
		}
	}
	return copies
}
