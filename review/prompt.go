package review

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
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
	})
}

// A shownChunk is a chunk as one stage shows it to the model.
type shownChunk struct {
	chunk chunker.Chunk
	// context is what CI and the rest of the repository say about the chunk.
	context string
	// forScreen gives the screen's shorter prompt, which has its own instructions and no line
	// numbers. It also leaves out the author's description, which could talk the model into a no.
	forScreen bool
}

// request puts the chunk in front of a task, which is req.Prompt. It also returns the key for caching the answer.
func (c *chunkReview) request(model Model, shown shownChunk, req inference.Request) (inference.Request, string) {
	req.System, req.Affinity = c.system, c.affinity
	if shown.forScreen {
		req.System = promptText("screen-system", nil)
	}
	task := req.Prompt
	req.Prompt = c.promptForKey(shown, task)
	key := c.cacheKey(model, req)
	req.Prompt = c.prompt(shown, task)
	return req, key
}

// prompt joins the sections, with those first that the most requests share.
func (f *fileReview) prompt(shown shownChunk, task string) string {
	code := f.heading(shown.chunk) + "\n" + f.view(shown.chunk, chunker.Row.String)
	if !shown.forScreen {
		return joinNonEmpty([]string{f.examples, f.rules, f.pullRequest, code, shown.context, task}, "\n\n")
	}
	if f.policy.View == viewDiff {
		code = plainDiff(shown.chunk)
	}
	return joinNonEmpty([]string{f.rules, code, shown.context, task}, "\n\n")
}

// promptForKey stands for the prompt in a cache key. It leaves out what should not outdate an answer: line numbers,
// how many parts the file has, and the lists of files and failed checks, which change with a push to another file.
func (f *fileReview) promptForKey(shown shownChunk, task string) string {
	code := f.view(shown.chunk, func(row chunker.Row) string {
		if row.Numbered() {
			return " " + row.Signed()
		}
		return row.Signed()
	})
	parts := []string{f.rules, shown.chunk.Path, strconv.FormatBool(shown.chunk.Parts > 1), code, shown.context, task}
	if !shown.forScreen {
		parts = append(parts, f.examples, f.author.title, f.author.description, f.author.issue)
	}
	return fmt.Sprintf("%q", parts)
}

func (f *fileReview) heading(c chunker.Chunk) string {
	if c.Parts > 1 {
		return fmt.Sprintf("%s, part %d of %d (the other parts are reviewed separately):", f.title, c.Part, c.Parts)
	}
	return f.title + ":"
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
	title += oneLine(file.Path)
	if pathkind.IsNotebook(file.Path) {
		title += " (the notebook's cells, without their outputs)"
	}
	if hasInvalidText(file) {
		title += " (not UTF-8: \ufffd stands for characters that cannot be shown, and is no defect)"
	}
	return title
}

// fileStatus describes a file in the list of a change's files.
func fileStatus(file models.File) string {
	if chunker.IsPointer(file) {
		return string(file.Status) + "; a submodule or a Git LFS file, whose content is stored elsewhere and not shown"
	}
	return string(file.Status)
}
