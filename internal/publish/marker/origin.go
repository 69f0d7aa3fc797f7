package marker

import (
	"context"
	"slices"
	"strings"

	"sotto/models"
)

// An Origin says what a traced place was made of. With it, the author's later
// edits can be told from the target branch's, and from a move to another file.
type Origin struct {
	// Base holds the target branch's lines that the place stood for, hunk by hunk.
	// It is empty for lines that were only added.
	Base []Passage `json:"base,omitempty"`
	// Added holds the hashes of the distinctive lines that the change added there.
	Added []string `json:"added,omitempty"`
	// Elsewhere is how many copies of the place the change added to other files.
	Elsewhere int `json:"elsewhere,omitempty"`
}

// A Passage is the hash of Span lines that are not blank.
type Passage struct {
	Span int    `json:"span"`
	Code string `json:"code"`
}

// origin returns nil for a place with no trace.
func (b *Builder) origin(ctx context.Context, at models.Place, t *Trace) *Origin {
	if t == nil {
		return nil
	}
	s := b.source(ctx, at.Path)
	from, to := b.traced(s, at)
	first, last := s.numbers[from], s.numbers[to-1]
	var o Origin
	for _, file := range b.in.Change.Files {
		if file.Path != at.Path {
			o.Elsewhere += AddedCopies(file, *t)
			continue
		}
		for _, h := range file.Hunks {
			if old := oldSide(h, first, last); len(old.lines) > 0 && len(o.Base) < maxLines {
				o.Base = append(o.Base, Passage{len(old.lines), old.hash(0, len(old.lines))})
			}
		}
	}
	added := b.addedLines(models.Place{Path: at.Path, StartLine: first, EndLine: last})
	o.Added = LineHashes(strings.Join(added, "\n"))
	return &o
}

// oldSide returns what a hunk had in place of the new lines from first to last.
func oldSide(h models.Hunk, first, last int) (old Source) {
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

// AddedCopies counts the copies of a trace's code in which a change added a line.
func AddedCopies(f models.File, t Trace) (copies int) {
	for _, h := range f.Hunks {
		var s Source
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
