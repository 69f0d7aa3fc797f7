package review

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"sotto/chunker"
	"sotto/inference"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

var templates = template.Must(template.ParseFS(promptFiles, "prompts/*.tmpl"))

// promptText fills in a template. It panics if that fails, which only an edit to a template can cause.
func promptText(name string, data any) string {
	var b strings.Builder
	if err := templates.ExecuteTemplate(&b, name, data); err != nil {
		panic(err)
	}
	return b.String()
}

func systemPrompt(policy Policy) string {
	return promptText("system", map[string]any{
		"Categories":  policy.Categories,
		"Language":    oneLine(policy.Language),
		"Style":       slices.Contains(policy.Categories, "style"),
		"Roast":       policy.Tone == "roast",
		"BeforeAfter": policy.View == viewBeforeAfter,
		"Examples":    policy.Judge == judgeExamples,
		"Overview":    policy.Overview,
	})
}

// layOut writes all of the pack's prompt but the task. The sections that the most requests share come first.
func (p *packReview) layOut() string {
	left := p.budget.pullRequest - p.counter.Count(p.pullRequest)
	commits := p.commitsSection(left / 2)
	parts := []string{
		joinNonEmpty([]string{p.today, p.versionsSection()}, " "), p.examples, p.rulesSection(p.members),
		p.pullRequest, commits, p.outlineSection(left - p.counter.Count(commits)),
	}
	if len(p.references) > 0 {
		parts = append(parts, promptText("references", nil), codeSection(p.references), promptText("members", nil))
	}
	return joinNonEmpty(append(parts, codeSection(p.members), p.contextSection()), "\n\n")
}

// request puts the pack in front of a task, which is req.Prompt.
func (p *packReview) request(req inference.Request) inference.Request {
	if p.prefix == "" {
		p.prefix = p.layOut()
	}
	req.System, req.Affinity, req.Prompt = p.system, digest(p.prefix), p.prefix+"\n\n"+req.Prompt
	return req
}

// codeSection writes chunks under the names of their files.
func codeSection(chunks []*chunkReview) string {
	shown := map[*fileReview]int{}
	for _, c := range chunks {
		shown[c.fileReview]++
	}
	parts := make([]string, len(chunks))
	for i, c := range chunks {
		heading := c.title
		if c.chunk.Parts > 1 {
			heading += fmt.Sprintf(", part %d of %d", c.chunk.Part, c.chunk.Parts)
		}
		if shown[c.fileReview] < c.chunk.Parts {
			heading += " (the other parts are reviewed separately)"
		}
		parts[i] = heading + ":\n" + c.view(c.chunk, numberAdded)
	}
	return strings.Join(parts, "\n\n")
}

// numberAdded writes a row, with its number only if it was added. A finding stands on a changed line, so
// other numbers would cost tokens and tell nothing.
func numberAdded(row chunker.Row) string {
	if row.Kind == chunker.RowAdded {
		return row.String()
	}
	return row.Signed()
}

// view writes a chunk as one diff, or as the code before and after, as policy says. The
// rows are written by format, except for those of the code before, which have no numbers.
func (f *fileReview) view(c chunker.Chunk, format func(chunker.Row) string) string {
	twoSides := f.policy.View == viewBeforeAfter && f.file.Status != models.StatusAdded
	var before, after []string
	for _, row := range c.Rows() {
		if twoSides && row.Kind != chunker.RowAdded && row.Kind != chunker.RowNote {
			before = append(before, row.Signed())
		}
		if !twoSides || row.Kind != chunker.RowRemoved {
			after = append(after, format(row))
		}
	}
	if !twoSides {
		return strings.Join(after, "\n")
	}
	return "Before:\n" + strings.Join(before, "\n") + "\nAfter:\n" + strings.Join(after, "\n")
}

// plainDiff writes a chunk as an ordinary unified diff, which a model can read without instructions.
func plainDiff(c chunker.Chunk) string {
	var b strings.Builder
	fmt.Fprintf(&b, "```diff\n--- a/%s\n+++ b/%[1]s\n", oneLine(c.Path))
	for _, row := range c.Rows() {
		switch row.Kind {
		case chunker.RowSection: // A real diff has no such heading without line numbers.
		case chunker.RowGap, chunker.RowNote:
			fmt.Fprintln(&b, row)
		default:
			fmt.Fprintf(&b, "%c%s\n", row.Kind, row.Text)
		}
	}
	return b.String() + "```"
}

// fileTitle names a file for the model, with what its lines alone would not show.
func fileTitle(file models.File) string {
	title := "File "
	switch {
	case file.Status == models.StatusDeleted:
		title = "Deleted file "
	case file.NewMode == modeSymlink:
		title = "Symbolic link "
	case file.Status == models.StatusAdded:
		title = "New file "
	}
	title += pathText(file.Path)
	if pathkind.IsNotebook(file.Path) {
		title += " (the notebook's cells, without their outputs)"
	}
	if hasInvalidText(file) {
		title += " (not UTF-8: \ufffd stands for characters that cannot be shown, and is no defect)"
	}
	return title
}
