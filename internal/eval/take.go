package eval

import "slices"

// Take returns n of the cases, in their own order. It takes the first buggy and
// clean ones in turn, and with each its twins while there is room.
func Take(cases []Case, n int) []Case {
	if n >= len(cases) {
		return cases
	}
	var buggy, clean []int
	twins := map[string][]int{}
	for i, c := range cases {
		if c.buggy() {
			buggy = append(buggy, i)
		} else {
			clean = append(clean, i)
		}
		if c.Pair != "" {
			twins[c.Pair] = append(twins[c.Pair], i)
		}
	}
	taken, takenBuggy := map[int]bool{}, 0
	for len(taken) < n {
		queue := &clean
		if len(clean) == 0 || len(buggy) > 0 && 2*takenBuggy <= len(taken) {
			queue = &buggy
		}
		next := (*queue)[0]
		*queue = (*queue)[1:]
		for _, i := range slices.Concat([]int{next}, twins[cases[next].Pair]) {
			if !taken[i] && len(taken) < n {
				taken[i] = true
				if cases[i].buggy() {
					takenBuggy++
				}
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
