package related

import (
	"context"
	"slices"

	"sotto/internal/source/syntax"
	"sotto/models"
)

// maxOuterLines is the length above which a change is shown with an inner function, and not with the one around that.
const maxOuterLines = 150

// Files reads a file as it is after a change and as it was before, or returns fs.ErrNotExist.
type Files interface {
	ReadFile(ctx context.Context, path string) ([]byte, error)
	ReadOldFile(ctx context.Context, path string) ([]byte, error)
}

// A Source is the chunker.Source for a change's files. It is safe for concurrent use.
type Source struct {
	Files
	parser *syntax.Parser
}

// NewSource returns a Source that parses files only when it is asked for their functions.
func NewSource(files Files, parser *syntax.Parser) *Source {
	return &Source{Files: files, parser: parser}
}

// Functions returns the lines of the functions around a file's changes, the outer ones first. A function that has a
// comment or a decorator is given with those, and then again from the line that has its name. There are none in a
// language with no grammar, or in a file that is too costly to parse.
func (s *Source) Functions(ctx context.Context, file models.File) ([][2]int, error) {
	if languageOf(file.Path) == nil {
		return nil, nil
	}
	in, err := readSource(ctx, s.parser, s.Files, file.Path)
	if err != nil {
		return nil, err
	}
	wanted := make([]bool, len(in.Functions))
	around := enclosing{functions: in.Functions}
	for l := range models.Lines(file.Hunks) {
		if isChanged(l) {
			for _, i := range around.worthShowing(l.Number) {
				wanted[i] = true
			}
		}
	}
	var extents [][2]int
	for i, f := range in.Functions {
		if wanted[i] {
			extents = append(extents, [2]int{f.First, f.Last}, [2]int{f.Heading, f.Last})
		}
	}
	return slices.Compact(extents), nil
}

// An enclosing finds the functions around lines, which it must be asked about from the top down.
type enclosing struct {
	functions []syntax.Function
	// open holds the indices of the functions around the last line, and next that of the first to start below it.
	open []int
	next int
}

// worthShowing returns the indices of the functions that a line is best read in, the outermost first.
func (e *enclosing) worthShowing(line int) []int {
	for ; e.next < len(e.functions) && e.functions[e.next].First <= line; e.next++ {
		// A function of one line says less than the lines around it.
		if f := e.functions[e.next]; f.Last > f.First {
			e.open = append(e.open, e.next)
		}
	}
	e.open = slices.DeleteFunc(e.open, func(i int) bool { return e.functions[i].Last < line })
	chain := e.open
	for len(chain) > 1 {
		outer, inner := e.functions[chain[0]], e.functions[chain[1]]
		// A function with no name is a test or a handler here, which stands by itself.
		if outer.Last-outer.First < maxOuterLines && inner.Name != "" {
			break
		}
		chain = chain[1:]
	}
	return chain
}
