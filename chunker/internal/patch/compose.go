package patch

import (
	"cmp"
	"math"
	"slices"

	"sotto/models"
)

// compose joins successive entries for a file. It sets the modes and content.
func compose(entries []*entry) (models.File, error) {
	var f models.File
	var id string
	last := entries[len(entries)-1]
	for _, e := range entries {
		if id != "" && e.oldID != "" && !sameID(id, e.oldID) {
			return f, conflict(e)
		}
		// Lines cannot be followed through a binary version, or past missing hunks.
		if e.gapped || f.Binary && len(e.Hunks) > 0 && last.Status != models.StatusDeleted {
			return f, conflict(e)
		}
		if e.newID != "" || len(e.Hunks) > 0 {
			id = e.newID
		}
		f.OldMode, f.NewMode = cmp.Or(f.OldMode, e.OldMode), cmp.Or(e.NewMode, f.NewMode)
		f.Binary = f.Binary || e.Binary
	}
	if f.Binary || last.hidesRemovals() {
		f.Withheld = !f.Binary
		return f, nil
	}
	lines, err := composeLines(entries)
	f.Hunks = groupHunks(lines)
	keepSections(f.Hunks, last.Hunks)
	return f, err
}

// composeLines works by halves, so that a long series is not quadratic.
func composeLines(entries []*entry) ([]models.Line, error) {
	if len(entries) == 1 {
		return flatten(entries[0].Hunks), nil
	}
	half := len(entries) / 2
	first, err := composeLines(entries[:half])
	if err != nil {
		return nil, err
	}
	second, err := composeLines(entries[half:])
	if err != nil {
		return nil, err
	}
	lines, ok := merge(first, second)
	if !ok {
		return nil, conflict(entries[half])
	}
	return lines, nil
}

// merge joins a diff from A to B and one from B to C, by walking both in the
// order of B's lines. It reports false if they disagree about one of those.
func merge(first, second []models.Line) ([]models.Line, bool) {
	out := make([]models.Line, 0, len(first)+len(second))
	shift := 0 // a line's number in C less its number in B
	for len(first) > 0 || len(second) > 0 {
		a, b := math.MaxInt, math.MaxInt
		if len(first) > 0 {
			a = first[0].Number
		}
		if len(second) > 0 {
			b = second[0].Number - shift
		}
		if a < b || a == b && first[0].Kind == models.LineRemoved {
			out = append(out, models.Line{Kind: first[0].Kind, Number: a + shift, Text: first[0].Text})
			first = first[1:]
			continue
		}
		l := second[0]
		second = second[1:]
		switch l.Kind {
		case models.LineAdded:
			shift++
		case models.LineRemoved:
			shift--
		case models.LineContext:
		}
		if a == b && l.Kind != models.LineAdded {
			earlier := first[0]
			first = first[1:]
			if earlier.Text != l.Text {
				return nil, false
			}
			if earlier.Kind == models.LineAdded && l.Kind == models.LineRemoved {
				continue
			}
			if l.Kind == models.LineContext {
				l.Kind = earlier.Kind
			}
		}
		out = append(out, l)
	}
	return out, true
}

// replaced makes one change of a file's deletion and the addition of another
// at the same path.
func replaced(deleted, added models.File) models.File {
	lines := slices.Concat(flatten(deleted.Hunks), flatten(added.Hunks))
	if len(lines) > 0 {
		lines[0].Number = 1
		lines = normalise(lines)
	}
	added.Status, added.OldMode, added.Hunks = models.StatusModified, deleted.OldMode, groupHunks(lines)
	return added
}

func flatten(hunks []models.Hunk) []models.Line { return slices.Collect(models.Lines(hunks)) }

// groupHunks makes a hunk of each unbroken run of lines that changes something.
func groupHunks(lines []models.Line) []models.Hunk {
	var hunks []models.Hunk
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && lines[n].Number == numberAfter(lines[n-1]) {
			n++
		}
		if run := normalise(lines[:n]); slices.ContainsFunc(run, isChange) {
			hunks = append(hunks, models.Hunk{Lines: run})
		}
		lines = lines[n:]
	}
	return hunks
}

func numberAfter(l models.Line) int {
	if l.Kind == models.LineRemoved {
		return l.Number
	}
	return l.Number + 1
}

// normalise rewrites an unbroken run as diff would: removed lines come before added
// ones, and a line that was removed and put back is context.
func normalise(run []models.Line) []models.Line {
	out := make([]models.Line, 0, len(run))
	number := run[0].Number
	emit := func(kind models.LineKind, texts ...string) {
		for _, text := range texts {
			l := models.Line{Kind: kind, Number: number, Text: text}
			out = append(out, l)
			number = numberAfter(l)
		}
	}
	var removed, added []string
	flush := func() {
		head, tail := commonEnds(removed, added)
		emit(models.LineContext, added[:head]...)
		emit(models.LineRemoved, removed[head:len(removed)-tail]...)
		emit(models.LineAdded, added[head:len(added)-tail]...)
		emit(models.LineContext, added[len(added)-tail:]...)
		removed, added = removed[:0], added[:0]
	}
	for _, l := range run {
		switch l.Kind {
		case models.LineRemoved:
			removed = append(removed, l.Text)
		case models.LineAdded:
			added = append(added, l.Text)
		case models.LineContext:
			flush()
			emit(models.LineContext, l.Text)
		}
	}
	flush()
	return out
}

// commonEnds counts the lines that a and b share at their start and their end.
func commonEnds(a, b []string) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// keepSections copies the headings that are still sure to be right: those of
// the last commit's hunks.
func keepSections(hunks, latest []models.Hunk) {
	sections := make(map[int]string, len(latest))
	for _, h := range latest {
		sections[h.Lines[0].Number] = h.Section
	}
	for i, h := range hunks {
		hunks[i].Section = sections[h.Lines[0].Number]
	}
}
