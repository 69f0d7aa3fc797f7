package render

import (
	"fmt"
	"io"
	"strings"

	"sotto/models"
)

// PlanText writes a plan for a terminal: each chunk as the model would see it, or each
// prompt if the plan has those, then the calls, and what becomes of each file.
func PlanText(w io.Writer, p models.Plan, opts Options) error {
	return WriteText(w, opts, func(t *Terminal) {
		for i, c := range chunksToShow(p) {
			t.Gap()
			t.Line(t.Paint(Bold, chunkTitle(p, i)) + " " + t.Paint(Cyan, escapeControls(c.Path)))
			for _, line := range chunkLines(c, tabSpaces) {
				t.Line("  " + line)
			}
		}
		t.calls(p)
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
		t.Prose("", Faint, planWindow(p))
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
		d.Add(inline(planWindow(p)))
		d.List("Calls", len(p.Calls), func(i int) string { return callTitle(p, i) + " " + d.Spans(p.Calls[i].Paths) })
		d.List("Files", len(p.Files), func(i int) string {
			return span(p.Files[i].Path) + ": " + inline(plannedLine(p.Files[i]))
		})
		for i, c := range chunksToShow(p) {
			d.Add("### " + chunkTitle(p, i) + " " + span(c.Path))
			d.Add(codeBlock("", chunkLines(c, "\t")))
		}
		for i, c := range p.Calls {
			for _, m := range messagesOf(c) {
				d.Add(fmt.Sprintf("### Call %d, %s", i+1, m.role))
				d.Add(codeBlock("", m.lines))
			}
		}
	})
}

// calls adds each prompt that the plan has, not indented so that it can be copied, and then lists the calls.
func (t *Terminal) calls(p models.Plan) {
	for i, c := range p.Calls {
		for _, m := range messagesOf(c) {
			t.Gap()
			t.Line(t.Paint(Bold, fmt.Sprintf("=== Call %d of %d, %s ===", i+1, len(p.Calls), m.role)))
			for _, line := range m.lines {
				t.Line(line)
			}
		}
	}
	for i, c := range p.Calls {
		t.Gap()
		t.Line(t.Paint(Bold, callTitle(p, i)))
		t.firstLines(c.Paths, len(c.Paths))
	}
}

// A message is one part of a prompt, in lines without control codes other than tabs.
type message struct {
	role  string
	lines []string
}

// messagesOf returns nothing for a call whose text was left out of the plan.
func messagesOf(c models.PlannedCall) (messages []message) {
	for _, part := range [][2]string{{"system message", c.System}, {"user message", c.Prompt}} {
		if part[1] != "" {
			messages = append(messages, message{part[0], codeLines(strings.TrimSuffix(part[1], "\n"), "\t")})
		}
	}
	return messages
}

// chunksToShow returns none if the plan has the prompts, which hold them.
func chunksToShow(p models.Plan) []models.PlannedChunk {
	if len(p.Calls) > 0 && p.Calls[0].Prompt != "" {
		return nil
	}
	return p.Chunks
}

func callTitle(p models.Plan, i int) string {
	return fmt.Sprintf("Call %d of %d, %s:", i+1, len(p.Calls), Count(p.Calls[i].Tokens, "token"))
}

func planWindow(p models.Plan) string {
	if p.Window == 0 || len(p.Chunks) == 0 {
		return ""
	}
	return fmt.Sprintf("The context window is %s, because %s.", Count(p.Window, "token"), p.WindowReason)
}

func chunkTitle(p models.Plan, i int) string {
	return fmt.Sprintf("Chunk %d of %d, %s:", i+1, len(p.Chunks), Count(p.Chunks[i].Tokens, "token"))
}

func chunkLines(c models.PlannedChunk, tab string) []string {
	return codeLines(strings.TrimSuffix(c.Text, "\n"), tab)
}
