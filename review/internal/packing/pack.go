package packing

import (
	"cmp"
	"slices"
)

// A cluster is items that will share a prompt.
type cluster struct {
	items  []int
	tokens int
	group  string
}

// Pack divides the chosen items into packs. No pack of several items has more tokens than the capacity of its group.
// Linked items are joined first, the strongest link first, and the results then fill as few packs as they can.
func Pack(items []Item, links [][]Link, chosen []int, capacity map[string]int) [][]int {
	of := map[int]*cluster{}
	for _, i := range chosen {
		of[i] = &cluster{[]int{i}, items[i].Tokens, items[i].Group}
	}
	fits := func(a, b *cluster) bool { return a.group == b.group && a.tokens+b.tokens <= capacity[a.group] }
	join := func(a, b *cluster) {
		a.items, a.tokens = append(a.items, b.items...), a.tokens+b.tokens
		for _, i := range b.items {
			of[i] = a
		}
	}
	for _, e := range edges(links, chosen) {
		a, b := of[e.from], of[e.To]
		if b != nil && a != b && fits(a, b) {
			if len(a.items) < len(b.items) {
				a, b = b, a
			}
			join(a, b)
		}
	}
	var packs []*cluster
	placed := map[*cluster]bool{}
	for _, i := range chosen {
		c := of[i]
		if placed[c] {
			continue
		}
		if k := slices.IndexFunc(packs, func(p *cluster) bool { return fits(p, c) }); k >= 0 {
			join(packs[k], c)
		} else {
			packs, placed[c] = append(packs, c), true
		}
	}
	result := make([][]int, len(packs))
	for i, p := range packs {
		result[i] = slices.Sorted(slices.Values(p.items))
	}
	return result
}

type edge struct {
	from int
	Link
}

// edges returns each link from a chosen item to a later item, the strongest first.
func edges(links [][]Link, chosen []int) (all []edge) {
	for _, from := range chosen {
		for _, l := range links[from] {
			if l.To > from {
				all = append(all, edge{from, l})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b edge) int { return cmp.Compare(b.Weight, a.Weight) })
	return all
}
