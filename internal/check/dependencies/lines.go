package dependencies

import (
	"slices"
	"strings"

	"sotto/internal/check/dependencies/lockfile"
	"sotto/models"
)

// newLines is what is known of a lockfile's text after the change, for finding the line to comment on.
// The libraries that decode lockfiles do not say where an entry stands.
type newLines struct {
	// text has a line feed before each line.
	text  string
	added []addedLine
}

type addedLine struct {
	number int
	text   string
	// end is where the line ends in the whole text.
	end int
}

func (l *newLines) add(number, start int, text string) {
	l.added = append(l.added, addedLine{number: number, text: text, end: start + len(text)})
}

func linesOfFile(text string, file models.File) newLines {
	lines, added := newLines{text: "\n" + lockfile.Clean(text)}, file.Added()
	number, start := 0, 0
	for line := range strings.SplitSeq(lines.text, "\n") {
		if len(added) > 0 && added[0] == number {
			lines.add(number, start, line)
			added = added[1:]
		}
		number, start = number+1, start+len(line)+1
	}
	return lines
}

func linesOfHunks(file models.File) (lines newLines) {
	var text strings.Builder
	for line := range models.Lines(file.Hunks) {
		clean := strings.TrimSuffix(lockfile.Clean(line.Text+"\n"), "\n")
		if line.Kind == models.LineAdded {
			lines.add(line.Number, text.Len()+1, clean)
		}
		if line.Kind != models.LineRemoved {
			text.WriteString("\n" + clean)
		}
	}
	lines.text = text.String()
	return lines
}

// find returns the first added line that holds a mark, from an entry's heading onward. Failing that, it looks above
// the heading, where some formats name their registries. The number is 0 if no added line has any of the marks.
func (l newLines) find(heading string, marks []string) (number int, text string) {
	start := max(strings.Index(l.text, heading), 0)
	first, _ := slices.BinarySearchFunc(l.added, start, func(line addedLine, at int) int { return line.end - at - 1 })
	for _, mark := range marks {
		for i := range l.added {
			if line := l.added[(first+i)%len(l.added)]; mark != "" && strings.Contains(line.text, mark) {
				return line.number, line.text
			}
		}
	}
	return 0, ""
}
