package analysers

import (
	"sort"

	"sotto/models"
)

// An edit is a run of changed lines. It replaces the old lines from oldStart up to oldEnd with the new lines from
// newStart up to newEnd. Neither end is included, so either range may be empty.
type edit struct{ oldStart, oldEnd, newStart, newEnd int }

// edits returns a file's edits, in order.
func edits(file models.File) []edit {
	var found []edit
	shift := 0 // What to add to a new line's number to get the old one.
	for line := range models.Lines(file.Hunks) {
		if line.Kind == models.LineContext {
			continue
		}
		if len(found) == 0 || found[len(found)-1].newEnd != line.Number {
			found = append(found, edit{line.Number + shift, line.Number + shift, line.Number, line.Number})
		}
		last := &found[len(found)-1]
		if line.Kind == models.LineAdded {
			last.newEnd++
		} else {
			last.oldEnd++
		}
		shift = last.oldEnd - last.newEnd
	}
	return found
}

// follow returns the new number of an old line. If an edit replaced the line, it returns where that edit starts.
func follow(all []edit, old int) (line int, edited bool) {
	i := sort.Search(len(all), func(i int) bool { return all[i].oldStart > old }) - 1
	switch {
	case i < 0:
		return old, false
	case old < all[i].oldEnd:
		return all[i].newStart, true
	default:
		return old - all[i].oldEnd + all[i].newEnd, false
	}
}

// editAt returns where the edit that added a new line starts. If none did, it returns the line.
func editAt(all []edit, number int) (line int, edited bool) {
	i := sort.Search(len(all), func(i int) bool { return all[i].newStart > number }) - 1
	if i >= 0 && number < all[i].newEnd {
		return all[i].newStart, true
	}
	return number, false
}

func addedLines(file models.File) map[int]bool {
	lines := map[int]bool{}
	for _, number := range file.Added() {
		lines[number] = true
	}
	return lines
}

// removedLines returns the old numbers of a file's removed lines.
func removedLines(file models.File) map[int]bool {
	lines := map[int]bool{}
	for _, e := range edits(file) {
		for number := e.oldStart; number < e.oldEnd; number++ {
			lines[number] = true
		}
	}
	return lines
}
