package related

import (
	"strings"
	"testing"

	"sotto/internal/source/syntax"
	"sotto/models"
)

// Any text can be in a change, and none may stop a review.
func FuzzSource(f *testing.F) {
	f.Add(uint8(0), "func (s *S) f(a <-chan int) {\n\tg(`\n/* \xff")
	f.Add(uint8(1), "class A:\n  def f(self, a='(',\n b): \"\"\"x\\")
	f.Add(uint8(2), "export class A {\n  f(a) {\n    this.f(1)\n  }\n}")
	f.Add(uint8(0), "# T\n## Decision\nUse `a.b()` in **src/**.")
	f.Add(uint8(1), "ALTER TABLE a DROP b; op.rename_table()\nc['d_e'] = $F_G\nremove_reference :h, :i")
	paths := strings.Fields("a.go a.py a.js a.ts a.vue a.java a.kt a.cs a.rs a.c a.cpp a.php a.rb")
	parser := syntax.NewParser("")
	f.Fuzz(func(t *testing.T, language uint8, text string) {
		parseRecord("a.md", text)
		var h models.Hunk
		for i, line := range strings.Split(text, "\n") {
			h.Lines = append(h.Lines, models.Line{Kind: models.LineKind("+- "[i%3]), Number: i + 1, Text: line})
		}
		file := models.File{Path: paths[int(language)%len(paths)]}
		NewOutliner(t.Context(), parser, nil, file).Outline(t.Context(), h)
		file.Hunks = []models.Hunk{h}
		droppedByRemoval(file.Path, h.Lines)
		droppedByMigration(models.File{Path: "migrations/" + file.Path, Hunks: file.Hunks})
		s := newSource(t.Context(), parser, file.Path, plainText(text))
		parseRequests(text, s)
		for _, d := range s.definitions("") {
			if d.First < 1 || d.NameLine < d.First || d.Last < d.NameLine || d.Last > len(s.lines) {
				t.Errorf("%s: %+v is not within %d lines", file.Path, d.Definition, len(s.lines))
			}
			d.summary()
			compareBehaviour(d, d, h.Lines)
			for _, r := range s.References {
				use{r, s}.linkTo(d)
				use{r, s}.definitionSnippet(d, 1)
			}
		}
	})
}
