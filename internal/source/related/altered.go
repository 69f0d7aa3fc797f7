package related

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
	"sotto/models"
)

// A lineID identifies a line of a file's diff.
type lineID struct {
	kind   models.LineKind
	number int
}

// An alteration is a definition as it was before the change altered, moved or removed it.
type alteration struct {
	definition
	// changed holds the changed lines that it is shown beside.
	changed []lineID
}

// alterations returns the definitions whose signature the change to file alters or removes. If the file's new name
// makes it another module, they include all that other files could import from it.
func (x *Index) alterations(ctx context.Context, file models.File) ([]alteration, error) {
	if found, ok := x.altered[file.Path]; ok || file.Status == models.StatusAdded {
		return found, nil
	}
	after, err := x.read(ctx, file.Path)
	if err != nil || after.unparsed {
		return nil, err
	}
	all := interleave(file, after.lines)
	text, at := sideOf(all, models.LineAdded)
	before := newSource(ctx, x.parser, file.Path, text)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	renamed := *before
	renamed.path = cmp.Or(file.OldPath, file.Path)
	isAnotherModule := file.Status == models.StatusRenamed && !renamed.samePackage(before) &&
		!slices.Equal(renamed.modules(), before.modules())
	firstChange := slices.IndexFunc(all, isChanged)

	kept := map[[3]string]bool{}
	for _, d := range after.definitions("") {
		if !d.IsLocal() {
			kept[d.identity()] = true
		}
	}
	var found []alteration
	for _, d := range before.definitions("") {
		changed := changedIn(all[at[d.SignatureLines.First-1] : at[min(d.SignatureLines.Last, len(at))-1]+1])
		if isAnotherModule && d.Owner == "" && firstChange >= 0 {
			d.in = &renamed
			changed = append(changed, changedIn(all[firstChange:firstChange+1])...)
		}
		if len(changed) > 0 && !d.IsLocal() && (d.in == &renamed || !kept[d.identity()]) {
			found = append(found, alteration{d, changed})
		}
	}
	x.altered[file.Path] = found
	return found, nil
}

// interleave returns the whole of a file as one hunk, given its new lines.
func interleave(file models.File, lines []string) []models.Line {
	var all []models.Line
	next := 1
	fillTo := func(number int) {
		for ; next < number && next <= len(lines); next++ {
			all = append(all, models.Line{Kind: models.LineContext, Number: next, Text: lines[next-1]})
		}
	}
	for l := range models.Lines(file.Hunks) {
		fillTo(l.Number)
		all = append(all, l)
		if l.Kind != models.LineRemoved {
			next = l.Number + 1
		}
	}
	fillTo(len(lines) + 1)
	return all
}

// sideOf returns the text of a diff's lines without those of one kind, and the index in all of each line of that text.
func sideOf(all []models.Line, without models.LineKind) (text string, at []int) {
	var lines []string
	for i, l := range all {
		if l.Kind != without {
			lines, at = append(lines, l.Text), append(at, i)
		}
	}
	return plainText(strings.Join(lines, "\n")), at
}

func isChanged(l models.Line) bool { return l.Kind != models.LineContext }

func changedIn(lines []models.Line) (changed []lineID) {
	for _, l := range lines {
		if isChanged(l) {
			changed = append(changed, lineID{l.Kind, l.Number})
		}
	}
	return changed
}

// adds reports whether the change adds any of a file's lines.
func (x *Index) adds(file string, lines syntax.Lines) bool {
	for line := lines.First; line <= lines.Last; line++ {
		if x.edits[file][lineID{models.LineAdded, line}] {
			return true
		}
	}
	return false
}
