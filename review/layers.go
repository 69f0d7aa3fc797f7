package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sotto/chunker"
	"sotto/models"
)

// authorWords are what the author says of a change. They can sway a model, so they are part of the cache's key.
type authorWords struct{ title, description, issue string }

func authorWordsFor(in Input, file models.File) authorWords {
	if in.Subjects == nil {
		return authorWords{in.Change.Title, in.Change.Description, in.Change.Issue}
	}
	title, description, _ := strings.Cut(strings.Join(in.Subjects[file.Path], "\n"), "\n")
	return authorWords{title, description, in.Change.Issue}
}

// pullRequestLayer describes the change as a whole, within limit.
func pullRequestLayer(in Input, author authorWords, counter chunker.Counter, limit int) string {
	var parts []string
	add := func(heading, text string) {
		if strings.TrimSpace(text) != "" {
			parts = append(parts, heading+"\n"+quoted(text))
		}
	}
	add("Pull request:", author.title)
	add("Description:", author.description)
	add("Linked issue:", author.issue)
	var failed, files []string
	for _, d := range in.Diagnostics {
		if d.Path == "" {
			failed = append(failed, oneLine(d.Message))
		}
	}
	add("Failed checks, which the author already knows of:", strings.Join(failed, "\n"))
	if len(in.Change.Files) > 1 {
		for _, f := range in.Change.Files[:min(len(in.Change.Files), limit)] {
			files = append(files, fmt.Sprintf("%s (%s)", oneLine(f.Path), fileStatus(f)))
		}
	}
	add("Files:", strings.Join(files, "\n"))
	return paragraphs(share(counter, parts, limit), "\n")
}

// A rulebook reads the rule files of the target branch, each once.
type rulebook struct {
	target  Tree
	folders map[string][]string
	// cut is true if any rules did not fit.
	cut bool
}

// layer returns the rules for a file, from the root's to its own folder's.
func (r *rulebook) layer(
	ctx context.Context, file, instructions string, counter chunker.Counter, limit int,
) (string, error) {
	var parts []string
	for dir := file; r.target != nil && dir != "." && dir != "/"; {
		dir = path.Dir(dir)
		found, err := r.folder(ctx, dir)
		if err != nil {
			return "", err
		}
		parts = slices.Concat(found, parts)
	}
	if instructions = strings.TrimSpace(instructions); instructions != "" {
		parts = append(parts, "Repository rules:\n"+instructions)
	}
	fitted := share(counter, parts, limit)
	r.cut = r.cut || !slices.Equal(fitted, parts)
	return paragraphs(fitted, "\n\n"), nil
}

func (r *rulebook) folder(ctx context.Context, dir string) ([]string, error) {
	if parts, ok := r.folders[dir]; ok || !fs.ValidPath(dir) {
		return parts, nil
	}
	var parts, texts []string
	for _, name := range []string{"REVIEW.md", "AGENTS.md", "CLAUDE.md"} {
		name = path.Join(dir, name)
		data, err := r.target.ReadFile(ctx, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
		}
		if err != nil {
			return nil, fmt.Errorf("read the rules in %s: %w", name, err)
		}
		// One of these files is often a link to another, or a copy of it.
		if text := strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")); text != "" &&
			!slices.Contains(texts, text) {
			texts = append(texts, text)
			parts = append(parts, "Repository rules, from "+oneLine(name)+":\n"+text)
		}
	}
	r.folders[dir] = parts
	return parts, nil
}

// contextLayer returns what linters say of a chunk and what the repository adds
// to it, within the budget. What is most likely to show a defect comes first.
func (j *job) contextLayer(ctx context.Context, chunk chunker.Chunk, relations []models.Relation) string {
	var parts []string
	left := j.budget.context
	add := func(heading, text string) {
		if part := fit(j.counter, heading+"\n"+quoted(text), min(left, j.budget.context/2)); len(part) > len(heading)+
			len(" [cut]") {
			parts = append(parts, part)
			left -= j.counter.Count(part) + 1
		}
	}
	for _, h := range chunk.Hunks {
		for _, l := range h.Lines {
			for _, d := range j.diagnostics {
				if l.Kind == models.LineAdded && d.Line == l.Number {
					add("CI already reports this, so do not repeat it:", strings.TrimSpace(l.Text)+"\n"+oneLine(d.Message))
				}
			}
		}
	}
	for _, how := range []models.Relation{
		models.RelationCallers, models.RelationADRs, models.RelationDefinitions, models.RelationHistory,
	} {
		if j.index == nil || !slices.Contains(relations, how) {
			continue
		}
		for _, s := range j.related(ctx, chunk.Hunks, how) {
			add(fmt.Sprintf(snippetHeading(how), oneLine(s.Path)), s.Text)
		}
	}
	return paragraphs(parts, "\n")
}

// related searches the repository for some of the file's hunks. A failure is a warning.
func (j *job) related(ctx context.Context, hunks []models.Hunk, how models.Relation) []models.Snippet {
	snippets, err := j.index.Related(ctx, models.File{
		Path: j.file.Path, OldPath: j.file.OldPath, Status: j.file.Status, Hunks: hunks,
	}, how)
	if err != nil && ctx.Err() == nil {
		j.warn(fmt.Sprintf("The repository could not be searched for %s, so some code was reviewed without them.", how))
	}
	return snippets
}

func snippetHeading(how models.Relation) string {
	return map[models.Relation]string{
		models.RelationCallers:     "A use in %s, as it stands after the change:",
		models.RelationDefinitions: "A definition in %s:",
		models.RelationADRs:        "A design decision, from %s:",
		models.RelationHistory:     "Earlier commits to these lines of %s:",
	}[how]
}

// quoted marks each line of text as material, so that none can pass for part of the prompt.
func quoted(text string) string {
	lines := strings.FieldsFunc(strings.ToValidUTF8(text, "\ufffd"), func(r rune) bool { return r == '\n' || r == '\r' })
	return "> " + strings.Join(lines, "\n> ")
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "\ufffd")), " ")
}

func paragraphs(parts []string, between string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), between)
}
