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
	whole, ok = expandHunks(file.Hunks, splitLines(string(content)))
	return whole, content, ok
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// expandHunks joins hunks into one, and fills the gaps around them from the lines of the new file. It reports false
// unless the hunks agree with those lines, apart from line endings, in which a checkout may differ from its patch.
func expandHunks(hunks []models.Hunk, lines []string) (models.Hunk, bool) {
	expanded := make([]models.Line, 0, len(lines))
	next, confirmed := 1, false
	fill := func(end int) {
		for ; next < end; next++ {
			expanded = append(expanded, models.Line{Kind: models.LineContext, Number: next, Text: lines[next-1]})
		}
	}
	for l := range models.Lines(hunks) {
		if l.Number < next || l.Number > len(lines)+1 {
			return models.Hunk{}, false
		}
		fill(l.Number)
		if l.Kind != models.LineRemoved {
			if next > len(lines) || strings.TrimSuffix(l.Text, "\r") != strings.TrimSuffix(lines[next-1], "\r") {
				return models.Hunk{}, false
			}
			next++
			confirmed = true
		}
		expanded = append(expanded, l)
	}
	fill(len(lines) + 1)
	return models.Hunk{Lines: expanded}, confirmed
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
			last := line(f.End() - 1)
			if f.Doc != nil {
				extents = append(extents, [2]int{line(f.Doc.Pos()), last})
			}
			extents = append(extents, [2]int{line(f.Pos()), last})
		}
	}
	return extents
}

// markFunctions tells each changed row of a whole file which function it is in, as Source.Functions describes.
func (t *lineTable) markFunctions(extents [][2]int) {
	firstRow := func(number int) int {
		return sort.Search(len(t.rows), func(i int) bool { return t.rows[i].Number >= number })
	}
	for _, e := range extents {
		f := span{firstRow(e[0]), firstRow(e[1] + 1)}
		top := f.from
		for top < f.to && t.rows[top].Kind == models.LineRemoved {
			top++
		}
		if top >= f.to {
			continue
		}
		// Lines removed just above a function, with nothing in their place, were outside it.
		if t.rows[top].Kind == models.LineContext {
			f.from = top
		}
		for n := sort.SearchInts(t.changed, f.from); n < len(t.changed) && t.changed[n] < f.to; n++ {
			r := &t.rows[t.changed[n]]
			if r.heading = top; r.function.len() == 0 {
				r.function = f
			}
		}
	}
}
