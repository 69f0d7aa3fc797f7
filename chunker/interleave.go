package chunker

import (
	"slices"
	"sort"
	"strings"

	"sotto/models"
)

// interleave moves each removed row to just above the added row that replaces
// it, so that a cut through a long replacement leaves the two together.
func (s *sheet) interleave() {
	for from := 0; from < len(s.changed); {
		to := from + 1
		for to < len(s.changed) && s.seamBefore(to) < seamBlock {
			to++
		}
		s.interleaveBlock(s.changed[from], s.changed[to-1]+1)
		from = to
	}
}

func (s *sheet) interleaveBlock(from, to int) {
	block := s.rows[from:to]
	var removed, added []int
	for i, r := range block {
		if r.Kind == models.LineRemoved {
			removed = append(removed, i)
		} else {
			added = append(added, i)
		}
	}
	if len(removed) < 2 || len(added) < 2 {
		return
	}
	var order []int
	var done pair
	for _, p := range append(matches(block, removed, added), pair{len(removed), len(added)}) {
		order = spread(order, removed[done.removed:p.removed], added[done.added:p.added])
		done = p
	}
	before, place := slices.Clone(block), make([]int, len(block))
	for i, old := range order {
		place[old] = i
	}
	number := before[added[0]].Number
	for i, old := range order {
		r := before[old]
		if r.Number = number; r.Kind == models.LineAdded {
			number++
		}
		if r.heading >= from && r.heading < to {
			r.heading = from + place[r.heading-from]
		}
		block[i] = r
	}
}

// spread appends both lists to order, mixed evenly, a removed row first.
func spread(order, removed, added []int) []int {
	r := 0
	for a, i := range added {
		for ; r*len(added) <= a*len(removed) && r < len(removed); r++ {
			order = append(order, removed[r])
		}
		order = append(order, i)
	}
	return append(order, removed[r:]...)
}

// A pair is a place among a block's removed rows and one among its added rows.
type pair struct{ removed, added int }

// matches pairs lines that differ only in the space around them, as when code
// is indented anew. The pairs rise on both sides.
func matches(block []row, removed, added []int) []pair {
	const repeated = -1
	places := make(map[string]int, len(removed))
	for r, i := range removed {
		text := strings.TrimSpace(block[i].Text)
		if _, seen := places[text]; seen {
			r = repeated
		}
		places[text] = r
	}
	var pairs []pair
	for a, i := range added {
		if r, ok := places[strings.TrimSpace(block[i].Text)]; ok && r != repeated {
			pairs = append(pairs, pair{r, a})
		}
	}
	return longestRise(pairs)
}

// longestRise keeps the most pairs whose removed places rise, so that one line
// moved a long way does not upset the rest.
func longestRise(pairs []pair) []pair {
	var ends []int // ends[n] is the pair that ends the best rise of n+1.
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		n := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].removed >= p.removed })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	rise := make([]pair, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		rise[n] = pairs[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return rise
}
