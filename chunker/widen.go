package chunker

import (
	"bytes"
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"sort"
	"strings"

	"sotto/models"
)

const (
	modeFile      = "100644"
	modeSymlink   = "120000"
	modeSubmodule = "160000"

	// maxWholeLines bounds the memory that a small change to a long file takes.
	maxWholeLines = 200_000
)

// readWhole returns the file's change as one hunk with all the file for context,
// and the file's content. It fails unless the source agrees with every hunk.
func readWhole(ctx context.Context, file models.File, src Source) (whole models.Hunk, content []byte, ok bool) {
	if src == nil || file.Status == models.StatusAdded || file.Status == models.StatusDeleted ||
		file.NewMode == modeSymlink {
		return models.Hunk{}, nil, false
	}
	content, err := src.ReadFile(ctx, file.Path)
	if err != nil || bytes.Count(content, []byte("\n")) > maxWholeLines {
		return models.Hunk{}, nil, false
	}
	whole, ok = weave(file.Hunks, splitLines(string(content)))
	return whole, content, ok
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// weave fills the gaps around hunks from the lines of the new file. A checkout
// may have other line endings than its patch; nothing else may differ.
func weave(hunks []models.Hunk, lines []string) (models.Hunk, bool) {
	woven := make([]models.Line, 0, len(lines))
	next, confirmed := 1, false
	fill := func(end int) {
		for ; next < end; next++ {
			woven = append(woven, models.Line{Kind: models.LineContext, Number: next, Text: lines[next-1]})
		}
	}
	for _, h := range hunks {
		for _, l := range h.Lines {
			if l.Number < next || l.Number > len(lines)+1 {
				return models.Hunk{}, false
			}
			fill(l.Number)
			if l.Kind != models.LineRemoved {
				if next > len(lines) || strings.TrimSuffix(l.Text, "\r") != strings.TrimSuffix(lines[next-1], "\r") {
					return models.Hunk{}, false
				}
				next, confirmed = next+1, true
			}
			woven = append(woven, l)
		}
	}
	fill(len(lines) + 1)
	return models.Hunk{Lines: woven}, confirmed
}

// functions returns the first and last lines of the file's functions, if known.
func functions(ctx context.Context, file models.File, content []byte, src Source) [][2]int {
	if path.Ext(file.Path) == ".go" {
		return goFunctions(content)
	}
	extents, err := src.Functions(ctx, file)
	if err != nil {
		return nil
	}
	return extents
}

// goFunctions gives up on a file with syntax errors, where extents are guesses.
func goFunctions(content []byte) [][2]int {
	files := token.NewFileSet()
	parsed, err := parser.ParseFile(files, "", content, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	// Positions are left unadjusted, or //line directives would move them.
	line := func(pos token.Pos) int { return files.PositionFor(pos, false).Line }
	var extents [][2]int
	for _, decl := range parsed.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok {
			start := f.Pos()
			if f.Doc != nil {
				start = f.Doc.Pos()
			}
			extents = append(extents, [2]int{line(start), line(f.End() - 1)})
		}
	}
	return extents
}

// markFunctions tells each changed row of a whole file which function it is in.
func (s *sheet) markFunctions(extents [][2]int) {
	firstRow := func(number int) int {
		return sort.Search(len(s.rows), func(i int) bool { return s.rows[i].Number >= number })
	}
	for _, e := range extents {
		f := span{firstRow(e[0]), firstRow(e[1] + 1)}
		top := f.from
		for top < f.to && s.rows[top].Kind == models.LineRemoved {
			top++
		}
		if top >= f.to {
			continue
		}
		// Lines removed just above a function, with nothing in their place, were outside it.
		if s.rows[top].Kind == models.LineContext {
			f.from = top
		}
		heading := s.signature(top, f.to)
		for n := sort.SearchInts(s.changed, f.from); n < len(s.changed) && s.changed[n] < f.to; n++ {
			r := &s.rows[s.changed[n]]
			r.function, r.heading = f, max(r.heading, heading)
		}
	}
}

// signature returns a function's first row that is no comment or annotation.
func (s *sheet) signature(from, to int) int {
	for i := from; i < to; i++ {
		if r := s.rows[i]; r.Kind != models.LineRemoved && isHeading(strings.TrimSpace(r.Text)) {
			return i
		}
	}
	return from
}
