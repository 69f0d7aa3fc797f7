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

// authorText is what the author says of a change. It can sway a model, so it is part of the cache's key.
type authorText struct{ title, description, issue string }

func authorTextFor(in Input, file models.File) authorText {
	if in.Subjects == nil {
		return authorText{in.Change.Title, in.Change.Description, in.Change.Issue}
	}
	title, description, _ := strings.Cut(strings.Join(in.Subjects[file.Path], "\n"), "\n")
	return authorText{title, description, in.Change.Issue}
}

// pullRequestSection describes the change as a whole, within limit.
func pullRequestSection(in Input, author authorText, counter chunker.Counter, limit int) string {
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
	return joinNonEmpty(fitAll(counter, parts, limit), "\n")
}

// A ruleReader reads the rule files of the target branch, each once.
type ruleReader struct {
	target  Tree
	folders map[string][]string
	// cut is true if any rules did not fit.
	cut bool
}

// section returns the rules for a file, from the root's to its own folder's.
func (r *ruleReader) section(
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
	if text := strings.TrimSpace(instructions); text != "" {
		parts = append(parts, "Repository rules:\n"+text)
	}
	fitted := fitAll(counter, parts, limit)
	r.cut = r.cut || !slices.Equal(fitted, parts)
	return joinNonEmpty(fitted, "\n\n"), nil
}

func (r *ruleReader) folder(ctx context.Context, dir string) ([]string, error) {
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
		text := strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n"))
		if text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
			parts = append(parts, "Repository rules, from "+oneLine(name)+":\n"+text)
		}
	}
	r.folders[dir] = parts
	return parts, nil
}

// contextSection returns what checks and linters say of a chunk and what the repository adds
// to it, within the budget. What is most likely to show a defect comes first.
func (f *fileReview) contextSection(ctx context.Context, chunk chunker.Chunk, relations []models.Relation) string {
	var parts []string
	left := f.budget.context
	add := func(heading, text string) {
		part := fit(f.counter, heading+"\n"+quoted(text), min(left, f.budget.context/2))
		if len(part) > len(heading)+len(cutMark) {
			parts = append(parts, part)
			left -= f.counter.Count(part) + 1
		}
	}
	for _, found := range f.proven {
		if !placed(found) || showsLine(chunk, found.StartLine) {
			code, _, _ := strings.Cut(strings.TrimSpace(found.Code), "\n")
			add("A check has already found this, so do not repeat it:", code+"\n"+oneLine(found.Title))
		}
	}
	for l := range models.Lines(chunk.Hunks) {
		for _, d := range f.diagnostics {
			if l.Kind == models.LineAdded && d.Line == l.Number {
				add("CI already reports this, so do not repeat it:", strings.TrimSpace(l.Text)+"\n"+oneLine(d.Message))
			}
		}
	}
	for _, how := range allRelations() {
		if f.in.Index == nil || !slices.Contains(relations, how) {
			continue
		}
		for _, s := range f.related(ctx, chunk.Hunks, how) {
			add(fmt.Sprintf(snippetHeadings[how], oneLine(s.Path)), s.Text)
		}
	}
	return joinNonEmpty(parts, "\n")
}

func showsLine(chunk chunker.Chunk, number int) bool {
	for l := range models.Lines(chunk.Hunks) {
		if l.Number == number {
			return true
		}
	}
	return false
}

// related searches the repository for some of the file's hunks. A failure is a warning.
func (f *fileReview) related(ctx context.Context, hunks []models.Hunk, how models.Relation) []models.Snippet {
	snippets, err := f.in.Index.Related(ctx, models.File{
		Path: f.file.Path, OldPath: f.file.OldPath, Status: f.file.Status, Hunks: hunks,
	}, how)
	if err != nil && ctx.Err() == nil {
		f.warn(fmt.Sprintf("The repository could not be searched for %s, so some code was reviewed without them.", how))
	}
	return snippets
}

var snippetHeadings = map[models.Relation]string{
	models.RelationCallers:     "A use in %s, as it stands after the change:",
	models.RelationDefinitions: "A definition in %s:",
	models.RelationADRs:        "A design decision, from %s:",
	models.RelationHistory:     "Earlier commits to these lines of %s:",
}

// quoted marks each line of text as material, so that none can pass for part of the prompt.
func quoted(text string) string {
	lines := strings.FieldsFunc(strings.ToValidUTF8(text, "\ufffd"), func(r rune) bool { return r == '\n' || r == '\r' })
	return "> " + strings.Join(lines, "\n> ")
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "\ufffd")), " ")
}

func joinNonEmpty(parts []string, between string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), between)
}

const maxExamples = 3

// pickExamples returns the newest accepted findings that differ in kind. They
// do not depend on the file, so that every prompt of a review starts alike.
func pickExamples(lessons []Lesson, p Policy) (picked []models.Finding) {
	for _, l := range lessons {
		f := l.Finding
		if len(picked) < maxExamples && l.Accepted && f.Title != "" && slices.Contains(p.Categories, f.Category) &&
			!slices.ContainsFunc(
				picked,
				func(other models.Finding) bool { return newComparable(other).like(newComparable(f)) },
			) {
			picked = append(picked, f)
		}
	}
	return picked
}

// examplesSection quotes findings within limit, which is 0 where policy wants none.
func examplesSection(examples []models.Finding, counter chunker.Counter, limit int) string {
	if limit == 0 || len(examples) == 0 {
		return ""
	}
	const heading = "Defects found in earlier changes, which this team accepted. They show what it cares about, and " +
		"are not in this change:"
	parts := make([]string, len(examples))
	for i, f := range examples {
		parts[i] = quoted(oneLine(f.Title) + ": " + oneLine(f.Evidence) + "\n" + strings.TrimSpace(f.Code))
	}
	return heading + "\n" + joinNonEmpty(fitAll(counter, parts, limit-counter.Count(heading)-len(parts)), "\n\n")
}
