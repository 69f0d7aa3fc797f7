package marker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sort"
	"strings"

	"sotto/internal/source/codeline"
	"sotto/models"
	"sotto/review"
)

// A Trace lets a later run find a place's lines when the commit that they were
// in is gone. White space does not count.
type Trace struct {
	// Code is the hash of the place's Span lines that are not blank.
	Span int    `json:"span"`
	Code string `json:"code"`
	// Copies is how often the file had them. Around, the hash of those lines
	// with their neighbours, tells one copy from another.
	Copies int    `json:"copies"`
	Around string `json:"around"`
}

// A Source is a file's lines that are not blank, without their white space.
type Source struct {
	lines   []string
	numbers []int
	// unmasked is the file with its secrets, if it has any. An earlier release made its traces from that.
	unmasked *Source
}

// An unmasker is a review.Tree that can also give a file with its secrets.
type unmasker interface {
	ReadUnmasked(ctx context.Context, path string) ([]byte, error)
}

// ReadSource reads a file. One that is not there is empty.
func ReadSource(ctx context.Context, files review.Tree, path string) (s Source, err error) {
	content, err := files.ReadFile(ctx, path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("look for a finding's lines: %w", err)
	}
	s = newSource(content)
	if files, ok := files.(unmasker); ok {
		if unmasked, err := files.ReadUnmasked(ctx, path); err == nil && !bytes.Equal(unmasked, content) {
			s.unmasked = new(newSource(unmasked))
		}
	}
	return s, nil
}

func newSource(content []byte) (s Source) {
	for i, line := range strings.Split(string(content), "\n") {
		s.add(line, i+1)
	}
	return s
}

// Empty reports whether the file has no code.
func (s Source) Empty() bool { return len(s.lines) == 0 }

// add reports false for a blank line, which it leaves out.
func (s *Source) add(line string, number int) bool {
	if line = codeline.Squeeze(line); line != "" {
		s.lines, s.numbers = append(s.lines, line), append(s.numbers, number)
	}
	return line != ""
}

func (s Source) hash(from, to int) string {
	return Hash(strings.Join(s.lines[max(from, 0):min(to, len(s.lines))], "\n"))
}

// A Copy is some lines that match a trace. It is Exact if their neighbours match too.
type Copy struct {
	First, Last int
	Exact       bool
}

// Find returns the copies of a trace's code, in order.
func (s Source) Find(t Trace) (copies []Copy) {
	for i := 0; t.Span > 0 && t.Span <= len(s.lines)-i; i++ {
		if s.hash(i, i+t.Span) == t.Code {
			copies = append(copies, Copy{s.numbers[i], s.numbers[i+t.Span-1], s.hash(i-1, i+t.Span+1) == t.Around})
		}
	}
	if s.unmasked != nil && !slices.ContainsFunc(copies, func(c Copy) bool { return c.Exact }) {
		if older := s.unmasked.Find(t); len(older) > 0 {
			return older
		}
	}
	return copies
}

// trace returns nil if the place cannot be read.
func (b *Builder) trace(ctx context.Context, at models.Place) *Trace {
	if b.in.Source == nil || at.StartLine == 0 {
		return nil
	}
	s := b.source(ctx, at.Path)
	from, to := b.traced(s, at)
	if from >= to {
		return nil
	}
	t := Trace{Span: to - from, Code: s.hash(from, to), Around: s.hash(from-1, to+1)}
	t.Copies = len(s.Find(t))
	return &t
}

// traced returns the part of a source's lines that a place's trace holds. A
// place beside a removal takes in its neighbours, so that filling the gap changes the trace.
func (b *Builder) traced(s Source, at models.Place) (from, to int) {
	from, to = sort.SearchInts(s.numbers, at.StartLine), sort.SearchInts(s.numbers, at.EndLine+1)
	if len(b.addedLines(at)) == 0 || from == to {
		return max(from-1, 0), min(to+1, len(s.lines))
	}
	return from, to
}
