package walk

import "slices"

// maxDefiners is how many hunks may define a name before it is taken to tie none of them to a use.
const maxDefiners = 8

// inReadingOrder gives each hunk its role, and puts it after those that define
// what it mentions. Where that leaves a choice, or goes in a circle, the diff's order decides.
func inReadingOrder(hunks []fileHunk) []fileHunk {
	needs := dependencies(hunks)
	for i := range hunks {
		switch fh := &hunks[i]; {
		case fh.outline.Test:
			fh.role = Test
		case len(fh.outline.Defines) > 0 && len(needs[i]) == 0:
			fh.role = Definition
		default:
			fh.role = Use
		}
	}
	for i, needed := range needs {
		for _, j := range needed {
			if !hunks[i].outline.Test {
				hunks[j].role = Definition
			}
		}
	}

	var ordered []fileHunk
	seen := make([]bool, len(hunks))
	var visit func(i int)
	visit = func(i int) {
		if !seen[i] {
			seen[i] = true
			for _, j := range needs[i] {
				visit(j)
			}
			ordered = append(ordered, hunks[i])
		}
	}
	for i := range hunks {
		visit(i)
	}
	roles := []Role{Definition, Use, Test}
	slices.SortStableFunc(ordered, func(a, b fileHunk) int {
		return slices.Index(roles, a.role) - slices.Index(roles, b.role)
	})
	return ordered
}

// dependencies returns, for each hunk, those that define what it mentions. Tests
// come last in any case, so they are tied only to each other.
func dependencies(hunks []fileHunk) [][]int {
	type name struct{ language, word string }
	definers := map[name][]int{}
	for i, fh := range hunks {
		for _, word := range fh.outline.Offers() {
			key := name{fh.outline.Language, word}
			definers[key] = append(definers[key], i)
		}
	}
	needs := make([][]int, len(hunks))
	for i, fh := range hunks {
		for _, word := range fh.outline.Mentions {
			if found := definers[name{fh.outline.Language, word}]; len(found) <= maxDefiners {
				needs[i] = append(needs[i], found...)
			}
		}
		needs[i] = slices.DeleteFunc(needs[i], func(j int) bool { return hunks[j].outline.Test != fh.outline.Test })
		slices.Sort(needs[i])
	}
	return needs
}
