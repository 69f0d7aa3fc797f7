package walk

import "slices"

// mostDefiners is how many hunks may define a name before it is taken to tie none of them to a use.
const mostDefiners = 8

// inReadingOrder gives each piece its role, and puts it after those that define
// what it mentions. Where that leaves a choice, or goes in a circle, the diff's order decides.
func inReadingOrder(pieces []piece) []piece {
	needs := dependencies(pieces)
	for i := range pieces {
		switch p := &pieces[i]; {
		case p.outline.Test:
			p.role = Test
		case len(p.outline.Defines) > 0 && len(needs[i]) == 0:
			p.role = Definition
		default:
			p.role = Use
		}
	}
	for i, needed := range needs {
		for _, j := range needed {
			if !pieces[i].outline.Test {
				pieces[j].role = Definition
			}
		}
	}

	var ordered []piece
	seen := make([]bool, len(pieces))
	var visit func(i int)
	visit = func(i int) {
		if !seen[i] {
			seen[i] = true
			for _, j := range needs[i] {
				visit(j)
			}
			ordered = append(ordered, pieces[i])
		}
	}
	for i := range pieces {
		visit(i)
	}
	roles := []Role{Definition, Use, Test}
	slices.SortStableFunc(ordered, func(a, b piece) int {
		return slices.Index(roles, a.role) - slices.Index(roles, b.role)
	})
	return ordered
}

// dependencies returns, for each piece, those that define what it mentions. Tests
// come last in any case, so they are tied only to each other.
func dependencies(pieces []piece) [][]int {
	type name struct{ language, word string }
	definers := map[name][]int{}
	for i, p := range pieces {
		for _, word := range p.outline.Offers() {
			key := name{p.outline.Language, word}
			definers[key] = append(definers[key], i)
		}
	}
	needs := make([][]int, len(pieces))
	for i, p := range pieces {
		for _, word := range p.outline.Mentions {
			if found := definers[name{p.outline.Language, word}]; len(found) <= mostDefiners {
				needs[i] = append(needs[i], found...)
			}
		}
		needs[i] = slices.DeleteFunc(needs[i], func(j int) bool { return pieces[j].outline.Test != p.outline.Test })
		slices.Sort(needs[i])
	}
	return needs
}
