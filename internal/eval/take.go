package eval

import "slices"

// Take returns n of the cases, in their own order. It takes the first buggy and
// clean ones in turn, and with each its twins while there is room.
func Take(cases []Case, n int) []Case {
	if n >= len(cases) {
		return cases
	}
	kinds, twins := map[bool][]int{}, map[string][]int{}
	for i, c := range cases {
		kinds[c.buggy()] = append(kinds[c.buggy()], i)
		if c.Pair != "" {
			twins[c.Pair] = append(twins[c.Pair], i)
		}
	}
	taken, count := map[int]bool{}, map[bool]int{}
	for len(taken) < n {
		buggy := len(kinds[false]) == 0 || len(kinds[true]) > 0 && count[true] <= count[false]
		next := kinds[buggy][0]
		kinds[buggy] = kinds[buggy][1:]
		for _, i := range slices.Concat([]int{next}, twins[cases[next].Pair]) {
			if !taken[i] && len(taken) < n {
				taken[i] = true
				count[cases[i].buggy()]++
			}
		}
	}
	var some []Case
	for i, c := range cases {
		if taken[i] {
			some = append(some, c)
		}
	}
	return some
}

func (c Case) buggy() bool { return len(c.Expected) > 0 }
