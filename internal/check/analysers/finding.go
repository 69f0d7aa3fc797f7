package analysers

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sotto/models"
)

// The longest title and message, in columns.
const maxTitle, maxMessage = 120, 300

var (
	word   = regexp.MustCompile(`[\pL_][\pL\d_]*`)
	quoted = regexp.MustCompile("[`'\"][^`'\" ]+[`'\"]")
)

// finding returns the finding for a result that the change brought in.
func (r result) finding(analyser string, after side) models.Finding {
	message := cmp.Or(r.Message, r.Rule)
	title, _, _ := strings.Cut(message, ". ")
	f := models.Finding{
		Severity: r.rule.Severity, Category: r.rule.Category, Title: shorten(strings.TrimSuffix(title, "."), maxTitle),
		Evidence: fmt.Sprintf("%s reports %s at %s:%d: %s", analyser, cmp.Or(r.Rule, "this"), r.Path, r.Line, message),
	}
	if strings.HasPrefix(r.HelpURL, "https://") {
		f.Fix = "See " + r.HelpURL
	}
	file := r.blamedFile(after.sources)
	line := r.blamedLine(file)
	f.Path, f.StartLine, f.EndLine, f.Code = file.Path, line.Number, line.Number, line.Text
	if file.Path != r.Path || line.Number < r.Line || line.Number > r.EndLine {
		f.Evidence = strings.TrimSuffix(f.Evidence, ".") + ". That line did not change, but had no such result before."
	}
	return f
}

// blamedFile returns the result's own file or, if that did not change, a changed one, from its folder if possible.
func (r result) blamedFile(sources []source) models.File {
	i := slices.IndexFunc(sources, func(s source) bool { return s.path == r.Path })
	if i < 0 {
		i = slices.IndexFunc(sources, func(s source) bool { return path.Dir(s.path) == path.Dir(r.Path) })
	}
	return sources[max(i, 0)].file
}

// blamedLine returns the changed line to comment on. That is one of the result's own lines if the change added any.
// Otherwise it is the nearest, and if possible one with a name that the result is about. A removed line is stood in
// for by a line beside it. The number is 0 if the file has no changed line.
func (r result) blamedLine(file models.File) models.Line {
	names := r.names()
	var best models.Line
	var bestRank []int
	for _, hunk := range file.Hunks {
		shown := map[int]models.Line{}
		for _, line := range hunk.Lines {
			if line.Kind != models.LineRemoved {
				shown[line.Number] = line
			}
		}
		for _, line := range hunk.Lines {
			at := cmp.Or(shown[line.Number], shown[line.Number-1])
			if line.Kind == models.LineContext || at.Number == 0 {
				continue
			}
			rank := []int{2, max(at.Number-r.Line, r.Line-at.Number)}
			if line.Kind == models.LineAdded && file.Path == r.Path && r.Line <= at.Number && at.Number <= r.EndLine {
				rank[0] = 0
			} else if mentionsAny(line.Text, names) {
				rank[0] = 1
			}
			if bestRank == nil || slices.Compare(rank, bestRank) < 0 {
				best, bestRank = at, rank
			}
			if rank[0] == 0 {
				return best
			}
		}
	}
	return best
}

// names returns the words that the message quotes, or shares with the code.
func (r result) names() []string {
	about := word.FindAllString(r.code+" "+strings.Join(quoted.FindAllString(r.Message, -1), " "), -1)
	return slices.DeleteFunc(word.FindAllString(r.Message, -1), func(name string) bool {
		return !slices.Contains(about, name)
	})
}

func mentionsAny(code string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(code, name) && slices.Contains(word.FindAllString(code, -1), name)
	})
}

// isSaidBy reports whether another result is of the same category, is as grave, and shares a line.
func (r result) isSaidBy(other result) bool {
	return r.Path == other.Path && r.rule.Category == other.rule.Category &&
		other.rule.Severity.AtLeast(r.rule.Severity) &&
		r.Line <= other.EndLine && other.Line <= r.EndLine
}

// shorten makes a text one line of at most some columns.
func shorten(text string, columns int) string {
	return ansi.Truncate(strings.Join(strings.Fields(ansi.Strip(text)), " "), columns, "…")
}
