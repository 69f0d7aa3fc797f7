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
	s := &screen{opts: opts}
	for i, c := range p.Chunks {
		s.gap()
		s.line(s.paint(bold, chunkTitle(p, i)) + " " + s.paint(cyan, visible(c.Path)))
		for _, line := range chunkLines(c, tabSpaces) {
			s.line("  " + line)
		}
	}
	if len(p.Files) > 0 {
		s.gap()
		s.line(s.paint(bold, "Files"))
	}
	for _, f := range p.Files {
		st := faint
		if !f.Complete() {
			st = yellow
		}
		s.line("  " + visible(f.Path) + "  " + s.paint(st, Plain(plannedLine(f))))
	}
	s.gap()
	s.warnings(p.Warnings)
	if !p.Complete {
		s.prose("", boldYellow, incompletePlan)
	}
	s.prose("", bold, p.Summary)
	s.prose("", faint, planBudget(p))
	return write(w, s.text.String())
}

// PlanMarkdown writes a plan as a Markdown document.
func PlanMarkdown(w io.Writer, p models.Plan) error {
	d := &document{room: unlimited}
	d.add("## sotto plan")
	if !p.Complete {
		d.add("**" + incompletePlan + "**")
	}
	d.warnings(p.Warnings)
	d.add(inline(p.Summary))
	d.add(planBudget(p))
	d.list("Files", len(p.Files), func(i int) string {
		return span(p.Files[i].Path) + ": " + inline(plannedLine(p.Files[i]))
	})
	for i, c := range p.Chunks {
		d.add("### " + chunkTitle(p, i) + " " + span(c.Path))
		d.add(listing("", chunkLines(c, "\t")))
	}
	return write(w, d.String()+"\n")
}

func chunkTitle(p models.Plan, i int) string {
	return fmt.Sprintf("Chunk %d of %d, %s:", i+1, len(p.Chunks), count(p.Chunks[i].Tokens, "token"))
}

func chunkLines(c models.PlannedChunk, tab string) []string {
	return codeLines(strings.TrimSuffix(c.Text, "\n"), tab)
}
