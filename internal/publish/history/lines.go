package history

import (
	"slices"
	"strings"

	"sotto/internal/git"
	"sotto/internal/source/codeline"
	"sotto/models"
	"sotto/review"
)

// leastResemblance is the share of its tokens that a line must keep to count as an edit of an older one.
const leastResemblance = 0.5

// throughDiff returns where a place stands after the changes in since. Lines that
// moved to another file are looked for in inChange. It reports false if the
// place's file was deleted, and its lines went nowhere else.
func throughDiff(was models.Place, since, inChange []models.File) (review.FollowedPlace, bool) {
	file := git.Successor(was.Path, since)
	now := review.FollowedPlace{Place: was, FileChanged: len(file.Hunks) > 0 || file.Binary}
	now.Path = file.Path
	if was.StartLine == 0 || file.Status == models.StatusAdded { // It had no line, or was about the file's deletion.
		now.StartLine, now.EndLine = 0, 0
		return now, file.Status != models.StatusDeleted
	}
	first, last := followLine(was.StartLine, file, inChange), followLine(was.EndLine, file, inChange)
	now.Path, now.StartLine, now.EndLine = first.path, first.number, first.number
	if length := was.EndLine - was.StartLine + 1; last.path == first.path && last.number-first.number < 2*length+3 {
		now.EndLine = max(first.number, last.number)
	}
	now.Rewritten = first.rewritten || last.rewritten
	return now, file.Status != models.StatusDeleted || now.Path != file.Path
}

// removedCode returns those of a place's lines that the changes in since removed.
func removedCode(was models.Place, since []models.File) string {
	const mostLines = 20
	var code []string
	for old := was.StartLine; old <= was.EndLine && old-was.StartLine < mostLines; old++ {
		if text, _ := removal(old, git.Successor(was.Path, since)); text != "" {
			code = append(code, text)
		}
	}
	return strings.Join(code, "\n")
}

// A line is where an old line now stands.
type line struct {
	path      string
	number    int
	rewritten bool
}

// followLine finds an old line after a change to its file. If it was removed, it is a copy that was
// added there or elsewhere, else the likest of the lines that replaced it, else the place of the removal.
func followLine(old int, file models.File, others []models.File) line {
	number, kept := git.Renumber(old, file)
	if kept {
		return line{file.Path, number, false}
	}
	text, replacements := removal(old, file)
	squeezed := codeline.Squeeze(text)
	isCopy := func(other string) bool { return codeline.Squeeze(other) == squeezed }
	best, most := line{file.Path, max(number, 1), true}, 0.0
	for _, l := range replacements {
		if isCopy(l.Text) {
			return line{file.Path, l.Number, false}
		}
		if r := resemblance(text, l.Text); r > most {
			best, most = line{file.Path, l.Number, true}, r
		}
	}
	if codeline.Commonplace(text) {
		return best
	}
	if moved, ok := findAdded(slices.Concat([]models.File{file}, others), isCopy); ok {
		return moved
	}
	if file.Status == models.StatusDeleted { // Git sees no rename in a small file whose variables were renamed too.
		added := slices.DeleteFunc(slices.Clone(others), func(f models.File) bool { return f.Status != models.StatusAdded })
		isEdit := func(other string) bool {
			return codeline.SameShape(text, other) && resemblance(text, other) >= leastResemblance
		}
		if moved, ok := findAdded(added, isEdit); ok {
			return line{moved.path, moved.number, true}
		}
	}
	return best
}

// removal returns the text of a removed line, and the lines that were added in the same run of changes.
func removal(old int, file models.File) (text string, replacements []models.Line) {
	shift, found := 0, false
	for l := range models.Lines(file.Hunks) {
		switch {
		case l.Kind == models.LineContext && found:
			return text, replacements
		case l.Kind == models.LineContext:
			replacements = nil
		case l.Kind == models.LineAdded:
			replacements, shift = append(replacements, l), shift+1
		default:
			if l.Number-shift == old {
				text, found = l.Text, true
			}
			shift--
		}
	}
	return text, replacements
}

// findAdded returns the first line that was added to one of the files and that matches.
func findAdded(files []models.File, matches func(text string) bool) (line, bool) {
	for _, file := range files {
		for l := range models.Lines(file.Hunks) {
			if l.Kind == models.LineAdded && matches(l.Text) {
				return line{file.Path, l.Number, false}, true
			}
		}
	}
	return line{}, false
}

// resemblance is the share of two lines' tokens that they have in common, from 0 to 1.
func resemblance(a, b string) float64 {
	left, right := codeline.Tokens(a), codeline.Tokens(b)
	counts, shared := map[string]int{}, 0
	for _, t := range left {
		counts[t]++
	}
	for _, t := range right {
		if counts[t]--; counts[t] >= 0 {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(1, len(left)+len(right)))
}
