package related

import (
	"strings"
	"testing"

	"sotto/internal/source/syntax"
	"sotto/models"
)

// Any text can be in a change, and none may stop a review.
func FuzzSource(f *testing.F) {
	f.Add("class A:\n  def f(self, a='(',\n b): \"\"\"x\\")
	f.Add("func (s *S) f(a <-chan int) {\n\tg(`\n/* \xff")
	f.Add("export class A {\n  f<T>(a: B<T>): void {\n    this.f(1)\n  }\n}")
	f.Add("# T\n## Decision\nUse `a.b()` in **src/**.")
	parser := syntax.NewParser("")
	f.Fuzz(func(t *testing.T, text string) {
		parseRecord("a.md", text)
		var h models.Hunk
		for i, line := range strings.Split(text, "\n") {
			h.Lines = append(h.Lines, models.Line{Kind: models.LineKind("+- "[i%3]), Number: i + 1, Text: line})
		}
		for _, l := range languages {
			file := models.File{Path: "a." + l.extensions[0]}
			NewOutliner(t.Context(), parser, nil, file).Outline(t.Context(), h)
			s := newSource(t.Context(), parser, file.Path, plainText(text))
			for _, d := range s.definitions("") {
				if d.First < 1 || d.NameLine < d.First || d.Last < d.NameLine || d.Last > len(s.lines) {
					t.Errorf("%s: %+v is not within %d lines", l.name, d.Definition, len(s.lines))
				}
				d.text()
				for _, r := range s.References {
					use{r, s}.linkTo(d)
				}
			}
		}
	})
}
