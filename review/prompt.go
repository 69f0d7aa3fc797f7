package review

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"sotto/chunker"
	"sotto/models"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

// prompts holds the parsed templates.
type prompts struct{ set *template.Template }

func newPrompts() prompts {
	return prompts{template.Must(template.ParseFS(promptFiles, "prompts/*.tmpl"))}
}

// text panics if a template fails, which only an edit to one can cause.
func (p prompts) text(name string, data any) string {
	var b strings.Builder
	if err := p.set.ExecuteTemplate(&b, name, data); err != nil {
		panic(err)
	}
	return b.String()
}

func (p prompts) system(policy Policy) string {
	return p.text("system", struct {
		Categories                          []string
		Language                            string
		Style, Roast, BeforeAfter, Examples bool
	}{
		Categories:  policy.Categories,
		Language:    oneLine(policy.Language),
		Style:       slices.Contains(policy.Categories, "style"),
		Roast:       policy.Tone == "roast",
		BeforeAfter: policy.View == viewBeforeAfter,
		Examples:    policy.Judge == judgeExamples,
	})
}

// A scene is a chunk with what goes around it: all of a prompt but the task.
type scene struct {
	chunk   chunker.Chunk
	context string
	// glance is for the screen, which has its own instructions and needs no line
	// numbers. Nor does it get the author's description, which could talk it into a no.
	glance bool
}

// prompt joins the layers, the most stable first.
func (j *job) prompt(s scene, task string) string {
	code := j.heading(s.chunk) + "\n" + j.show(s.chunk)
	if !s.glance {
		return paragraphs([]string{j.examples, j.rules, j.pullRequest, code, s.context, task}, "\n\n")
	}
	if j.policy.View == viewDiff {
		code = unified(s.chunk)
	}
	return paragraphs([]string{j.rules, code, s.context, task}, "\n\n")
}

// unified writes a chunk as the plain diff that a model needs no key to read.
func unified(c chunker.Chunk) string {
	var b strings.Builder
	fmt.Fprintf(&b, "```diff\n--- a/%s\n+++ b/%[1]s\n", oneLine(c.Path))
	for _, line := range strings.Split(strings.TrimSuffix(c.Text(), "\n"), "\n") {
		if strings.HasPrefix(line, "@@") { // No real diff has such a heading, with no numbers.
			continue
		}
		if rest := strings.TrimLeft(line, "0123456789"); rest != line {
			line = strings.TrimPrefix(rest, " ")
		}
		if len(line) > 1 && strings.ContainsRune("+- ", rune(line[0])) {
			line = line[:1] + line[2:]
		}
		b.WriteString(line + "\n")
	}
	return b.String() + "```"
}

// essence is the prompt less what should not outdate an answer: line numbers, how
// many parts the file has, and the lists of files and failed checks, which change with a push to another file.
func (j *job) essence(s scene, task string) string {
	var b strings.Builder
	for line := range strings.Lines(j.show(s.chunk)) {
		b.WriteString(strings.TrimLeft(line, "0123456789"))
	}
	parts := []string{j.rules, s.chunk.Path, strconv.FormatBool(s.chunk.Parts > 1), b.String(), s.context, task}
	if !s.glance {
		parts = append(parts, j.examples, j.author.title, j.author.description, j.author.issue)
	}
	return fmt.Sprintf("%q", parts)
}

func (j *job) heading(c chunker.Chunk) string {
	heading := j.title
	if c.Parts > 1 {
		heading += fmt.Sprintf(", part %d of %d (the other parts are reviewed separately)", c.Part, c.Parts)
	}
	return heading + ":"
}

func (j *job) show(c chunker.Chunk) string {
	text := strings.TrimSuffix(c.Text(), "\n")
	if j.policy.View != viewBeforeAfter || j.file.Status == models.StatusAdded {
		return text
	}
	var before, after []string
	for _, line := range strings.Split(text, "\n") {
		unnumbered := strings.TrimLeft(line, "0123456789")
		if !strings.HasPrefix(line, "- ") {
			after = append(after, line)
		}
		if !strings.HasPrefix(unnumbered, " + ") && !strings.HasPrefix(line, `\`) {
			before = append(before, strings.TrimPrefix(unnumbered, " "))
		}
	}
	return "Before:\n" + strings.Join(before, "\n") + "\nAfter:\n" + strings.Join(after, "\n")
}
