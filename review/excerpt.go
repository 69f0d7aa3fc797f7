package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/codeline"
	"sotto/models"
)

const (
	// placeContext and editContext are the lines shown on each side of a finding, and of a later edit.
	placeContext, editContext = 30, 3
	// maxExcerptLine is the most characters that are shown of one line.
	maxExcerptLine = 400
	// maxParsedEdits is how many edited files are parsed, since a rebase can bring thousands.
	maxParsedEdits = 100
)

// excerptAround shows a place's file as it now stands, within limit tokens: the
// place, the edits to the file since the finding was raised, and the lines around those.
func (r *rechecker) excerptAround(ctx context.Context, e Earlier, at FollowedPlace, limit int) (string, error) {
	if r.in.Source == nil {
		return "", errors.New("the change came without its files")
	}
	heading := "File " + oneLine(at.Path) + ":"
	content, err := r.in.Source.ReadFile(ctx, at.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return heading + "\nThe change deletes this file.", nil
	} else if err != nil {
		return "", fmt.Errorf("read the code of an earlier finding: %w", err)
	}
	lines := strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")

	// Each line that is worth showing gets a rank, and the lowest are shown first.
	ranks, added := map[int]int{}, map[int]bool{}
	want := func(first, last, around, offset int) {
		for n := max(first-around, 1); n <= min(last+around, len(lines)); n++ {
			rank := offset + max(0, first-n, n-last)
			if known, ok := ranks[n]; !ok || rank < known {
				ranks[n] = rank
			}
		}
	}
	if at.StartLine == 0 {
		want(1, len(lines), 0, placeContext)
	} else {
		want(min(at.StartLine, len(lines)), min(at.EndLine, len(lines)), placeContext, 0)
	}
	for _, l := range editedLines(e.EditsSince, at.Path) {
		added[l.Number] = added[l.Number] || l.Kind == models.LineAdded
		want(l.Number, l.Number, editContext, surroundingLines)
	}
	numbers := slices.SortedFunc(maps.Keys(ranks), func(a, b int) int { return cmp.Or(ranks[a]-ranks[b], a-b) })
	for i, n := range numbers {
		limit -= r.Model.Count(excerptLine(n, added[n], lines[n-1]))
		if limit < 0 {
			numbers = numbers[:i]
			break
		}
	}
	slices.Sort(numbers)

	var b strings.Builder
	previous := 0
	for _, n := range numbers {
		if n != previous+1 {
			b.WriteString("\n...")
		}
		b.WriteString(excerptLine(n, added[n], lines[n-1]))
		previous = n
	}
	if previous < len(lines) {
		b.WriteString("\n...")
	}
	return heading + b.String(), nil
}

// excerptOfEdits shows a file's hunks.
func excerptOfEdits(file models.File) string {
	var b strings.Builder
	fmt.Fprintf(&b, "File %s (%s since):", oneLine(file.Path), file.Status)
	for _, h := range file.Hunks {
		b.WriteString("\n...")
		for _, l := range h.Lines[:min(len(h.Lines), 2*placeContext)] {
			if l.Kind == models.LineRemoved {
				fmt.Fprintf(&b, "\n- %.*s", maxExcerptLine, oneLine(l.Text))
			} else {
				b.WriteString(excerptLine(l.Number, l.Kind == models.LineAdded, l.Text))
			}
		}
	}
	return b.String()
}

// excerptLine returns a line feed, and then a line of code with its number and sign.
func excerptLine(number int, added bool, text string) string {
	sign := " "
	if added {
		sign = "+"
	}
	return fmt.Sprintf("\n%d %s %.*s", number, sign, maxExcerptLine,
		strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\r", ""))
}

// editedLines returns the lines that were added to or removed from one of the files.
func editedLines(files []models.File, path string) (edited []models.Line) {
	for _, file := range files {
		if file.Path != path {
			continue
		}
		for l := range models.Lines(file.Hunks) {
			if l.Kind != models.LineContext {
				edited = append(edited, l)
			}
		}
	}
	return edited
}

// identifier matches a name in code that is long enough to tell something.
var identifier = regexp.MustCompile(`[\pL_][\pL\d_]{2,}`)

// relatedEdits returns the later edits to other files that could have fixed a finding.
// Those are the files that its claim or its code names, and the hunks that mention its
// own file, something that its code calls, or a name that is in both its code and its claim.
// A hunk also counts as mentioning the function that it is in.
func (r *rechecker) relatedEdits(ctx context.Context, e Earlier, at FollowedPlace) (related []models.File) {
	claim := e.Title + " " + e.Evidence + " " + e.Fix
	claimed, inCode := identifier.FindAllString(claim, -1), identifier.FindAllString(e.Code, -1)
	names := slices.DeleteFunc(slices.Clone(inCode), func(name string) bool {
		return !slices.Contains(claimed, name) && !strings.Contains(e.Code, name+"(") || codeline.Commonplace(name)
	})
	names = append(names, stem(at.Path))
	mentions := func(l models.Line) bool {
		return slices.ContainsFunc(identifier.FindAllString(l.Text, -1), func(name string) bool {
			return slices.Contains(names, name)
		})
	}
	for i, file := range e.EditsSince {
		named := strings.Contains(claim+" "+e.Code, path.Base(file.Path)) || slices.Contains(inCode, stem(file.Path))
		if !named && file.Path != at.Path {
			inFunction := func(models.Line) bool { return false }
			if i < maxParsedEdits {
				inFunction = r.inFunctionThat(ctx, file, mentions)
			}
			file.Hunks = slices.DeleteFunc(slices.Clone(file.Hunks), func(h models.Hunk) bool {
				return !slices.ContainsFunc(h.Lines, mentions) && !mentions(models.Line{Text: h.Section}) &&
					!slices.ContainsFunc(h.Lines, inFunction)
			})
		}
		if file.Path != at.Path && (named || len(file.Hunks) > 0) {
			related = append(related, file)
		}
	}
	return related
}

// inFunctionThat returns a test for the changed lines of a file that are in a function whose first line matches.
func (r *rechecker) inFunctionThat(
	ctx context.Context, file models.File, matches func(models.Line) bool,
) func(models.Line) bool {
	var extents [][2]int
	if r.in.Source != nil {
		extents, _ = r.in.Source.Functions(ctx, file) // Without them, a hunk is known by its own lines.
	}
	if len(extents) > 0 {
		content, _ := r.in.Source.ReadFile(ctx, file.Path)
		lines := strings.Split(string(content), "\n")
		extents = slices.DeleteFunc(slices.Clone(extents), func(e [2]int) bool {
			return e[0] < 1 || e[0] > len(lines) || !matches(models.Line{Text: lines[e[0]-1]})
		})
	}
	return func(l models.Line) bool {
		return l.Kind != models.LineContext &&
			slices.ContainsFunc(extents, func(e [2]int) bool { return e[0] <= l.Number && l.Number <= e[1] })
	}
}

// stem returns a file's name without its folder and extension, as an import would give it.
func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
