package related

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/git"
	"sotto/internal/source/syntax"
	"sotto/models"
)

// maxTypeLines is how far above a field the heading of its type is looked for.
const maxTypeLines = 200

// guard matches a comment that says which lock protects the fields below it.
var guard = regexp.MustCompile(`(?i)\b(?:guard(?:s|ed)|protect(?:s|ed)) `)

// newFields returns the first use of each field in a file's added lines, if its removed lines did not have it.
func (x *Index) newFields(in *source, file models.File) (uses []use) {
	removed, seen := textOf(file, models.LineRemoved), map[string]bool{}
	for _, r := range in.References {
		if r.Call || !r.Qualified || !isCompound(r.Name) || seen[r.Name] || len(seen) == maxNamesOfFile/2 ||
			!x.edits[in.path][lineID{models.LineAdded, r.First}] {
			continue
		}
		if seen[r.Name] = true; !anyLineHas(removed, r.Name) {
			uses = append(uses, use{r, in})
		}
	}
	return uses
}

// fieldContract returns the declaration of a field, if there is only one and a comment that the change does not show
// sets a condition on it.
func (s *search) fieldContract(ctx context.Context, u use, budget int) (found []candidate, err error) {
	matches := slices.Clone(s.found[query{u.in.lang, u.Name}].definitions)
	matches = slices.DeleteFunc(matches, func(m git.Match) bool { return declaredField(m.Path, m.Text) != u.Name })
	if len(matches) != 1 {
		return nil, nil
	}
	_, err = s.readEach(ctx, matches, budget, func(in *source) {
		if lines := in.commentsOn(matches[0].Line); lines != nil && !s.shows(in.path, lines[0]) {
			found = []candidate{{
				models.Snippet{Path: in.path, Text: in.pick(lines, maxBodyLines), Reason: "declares " + u.Name, Weight: 0.55},
				lines[0],
				cause{u.in.path, u.Name, []lineID{{models.LineAdded, u.First}}},
			}}
		}
	})
	return found, err
}

// commentsOn returns a field's line with the heading of its type and the comments that set a condition on it: its
// own, or else one further up that names a lock. The comment comes first. It returns nil if there is none.
func (s *source) commentsOn(field int) []int {
	var lines []int
	first := field
	for field-first < maxDocLines && isComment(s.line(first-1)) {
		first--
	}
	own := syntax.Lines{First: first, Last: field}
	if text := strings.Join(s.textOf(own), "\n"); contract.MatchString(text) || guard.MatchString(text) {
		lines = numbersOf(own, maxDocLines+1)
	}
	for n := first - 1; n > max(0, field-maxTypeLines); n-- {
		line := s.line(n)
		switch {
		case strings.TrimSpace(line) == "":
		case indent(line) < indent(s.line(field)):
			if lines == nil || !typeHeading.MatchString(line) {
				return nil
			}
			return append(lines, n, field)
		case lines == nil && guard.MatchString(line) && (isComment(line) || strings.Contains(line, "//")):
			lines = []int{n}
		}
	}
	return nil
}
