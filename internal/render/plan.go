package render

import (
	"fmt"
	"io"
	"strings"

	"sotto/models"
)

// PlanText writes a plan for a terminal: each chunk as the model would see it,
// then what becomes of each file.
func PlanText(w io.Writer, p models.Plan, opts Options) error {
	return WriteText(w, opts, func(t *Terminal) {
		for i, c := range p.Chunks {
			t.Gap()
			t.Line(t.Paint(Bold, chunkTitle(p, i)) + " " + t.Paint(Cyan, escapeControls(c.Path)))
			for _, line := range chunkLines(c, tabSpaces) {
				t.Line("  " + line)
			}
		}
		if len(p.Files) > 0 {
			t.Gap()
			t.Line(t.Paint(Bold, "Files"))
		}
		for _, f := range p.Files {
			style := Faint
			if !f.Complete() {
				style = Yellow
			}
			t.Line("  " + escapeControls(f.Path) + "  " + t.Paint(style, Plain(plannedLine(f))))
		}
		t.Gap()
		t.Warnings(p.Warnings)
		if !p.Complete {
			t.Prose("", BoldYellow, incompletePlan)
		}
		t.Prose("", Bold, p.Summary)
		t.Prose("", Faint, planBudget(p))
	})
}

// PlanMarkdown writes a plan as a Markdown document.
func PlanMarkdown(w io.Writer, p models.Plan) error {
	return WriteMarkdown(w, func(d *Document) {
		d.Add("## sotto plan")
		if !p.Complete {
			d.Add("**" + incompletePlan + "**")
		}
		d.Warnings(p.Warnings)
		d.Add(inline(p.Summary))
		d.Add(planBudget(p))
		d.List("Files", len(p.Files), func(i int) string {
			return span(p.Files[i].Path) + ": " + inline(plannedLine(p.Files[i]))
		})
		for i, c := range p.Chunks {
			d.Add("### " + chunkTitle(p, i) + " " + span(c.Path))
			d.Add(codeBlock("", chunkLines(c, "\t")))
		}
	})
}

func chunkTitle(p models.Plan, i int) string {
	return fmt.Sprintf("Chunk %d of %d, %s:", i+1, len(p.Chunks), Count(p.Chunks[i].Tokens, "token"))
}

func chunkLines(c models.PlannedChunk, tab string) []string {
	return codeLines(strings.TrimSuffix(c.Text, "\n"), tab)
}
