package publish

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"strings"

	"sotto/models"
	"sotto/review"
)

// A trace lets a later run tell whether a place's lines have changed, with no
// need for the commit that they were in. White space does not count.
type trace struct {
	// Code is the hash of the place's Span lines that are not blank.
	Span int    `json:"span"`
	Code string `json:"code"`
	// Copies is how often the file had them. Around, the hash of those lines
	// with their neighbours, tells one copy from another.
	Copies int    `json:"copies"`
	Around string `json:"around"`
}

// A source is a file's lines that are not blank, without their white space.
type source struct {
	lines   []string
	numbers []int
	// err is why the file could not be read. One that is not there is empty.
	err error
}

func (p *poster) source(ctx context.Context, path string) source {
	s, ok := p.sources[path]
	if !ok {
		s = readSource(ctx, p.Source, path)
		p.sources[path] = s
	}
	return s
}

func readSource(ctx context.Context, files review.Tree, path string) (s source) {
	content, err := files.ReadFile(ctx, path)
	if !errors.Is(err, fs.ErrNotExist) {
		s.err = err
	}
	for i, line := range strings.Split(string(content), "\n") {
		s.add(line, i+1)
	}
	return s
}

// add reports false for a blank line.
func (s *source) add(line string, number int) bool {
	if line = strings.Join(strings.Fields(line), ""); line != "" {
		s.lines, s.numbers = append(s.lines, line), append(s.numbers, number)
	}
	return line != ""
}

func (s source) hash(from, to int) string {
	return hash(strings.Join(s.lines[max(from, 0):min(to, len(s.lines))], "\n"))
}

// find counts the copies of a trace's code, and says if one has its neighbours.
func (s source) find(t trace) (copies int, exact bool) {
	for i := 0; t.Span > 0 && t.Span <= len(s.lines)-i; i++ {
		if s.hash(i, i+t.Span) == t.Code {
			copies++
			exact = exact || s.hash(i-1, i+t.Span+1) == t.Around
		}
	}
	return copies, exact
}

// traceOf returns nil if the place cannot be read.
func (p *poster) traceOf(ctx context.Context, at models.Place) *trace {
	if p.Source == nil {
		return nil
	}
	s := p.source(ctx, at.Path)
	from, to := p.traced(s, at)
	if from >= to {
		return nil
	}
	t := trace{Span: to - from, Code: s.hash(from, to), Around: s.hash(from-1, to+1)}
	t.Copies, _ = s.find(t)
	return &t
}

// traced returns the part of a source's lines that a place's trace holds.
func (p *poster) traced(s source, at models.Place) (from, to int) {
	from, to = sort.SearchInts(s.numbers, at.StartLine), sort.SearchInts(s.numbers, at.EndLine+1)
	added := slices.ContainsFunc(slices.Concat(p.diff.shown(at.Path, at.StartLine, at.EndLine)...),
		func(l models.Line) bool { return l.Kind == models.LineAdded })
	if !added || from == to { // It stands beside a removal, which is mended by filling the gap.
		return max(from-1, 0), min(to+1, len(s.lines))
	}
	return from, to
}

// mended reports whether all of a comment's places have changed, and what is
// now in their stead has been read.
func (p *poster) mended(ctx context.Context, c marked) bool {
	return p.Source != nil && len(c.marker.Places) > 0 && c.marker.Head != p.Head &&
		!slices.ContainsFunc(c.marker.Places, func(at place) bool { return !p.replaced(ctx, at, c.Path) })
}

// replaced is mended for one place. Path is its comment's, which may have left the diff.
func (p *poster) replaced(ctx context.Context, at place, path string) bool {
	if at.Trace == nil {
		return false
	}
	var homes []string
	if hash(path) == at.File {
		homes = append(homes, path)
	}
	for _, f := range p.Report.Files {
		own := hash(f.Path) == at.File
		if !own && !p.diff.mayHaveMoved(at.File, hash(f.Path)) {
			continue
		}
		if !f.Complete() || (own || f.Status == models.StatusRenamed || f.Reason == models.ReasonIgnored) && !read(f) {
			return false
		}
		if !slices.Contains(homes, f.Path) {
			homes = append(homes, f.Path)
		}
	}
	total := 0
	for _, home := range homes {
		s := p.source(ctx, home)
		copies, exact := s.find(*at.Trace)
		if total += copies; s.err != nil || exact {
			return false
		}
	}
	return total < at.Trace.Copies
}

// read reports whether a file has no changed line that the model did not see.
func read(f models.FileReport) bool {
	return f.Coverage == models.CoverageReviewed || f.Coverage == models.CoverageSkipped &&
		slices.Contains([]models.Reason{models.ReasonDeleted, models.ReasonRenamed, models.ReasonNoContent}, f.Reason)
}
