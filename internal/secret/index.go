package secret

import (
	"iter"
	"slices"
)

// An index finds many strings in one pass over a text. Strings can be added between searches.
type index struct {
	// prefix is how many bytes of a string, at least two, are its key in lengths. No string may be shorter.
	prefix  int
	lengths map[string][]int
	strings map[string]bool
	// pairs says which two bytes start any string, which rules out most places cheaply.
	pairs [256][256]bool
}

func newIndex(prefix int) *index {
	return &index{prefix: prefix, lengths: map[string][]int{}, strings: map[string]bool{}}
}

func (x *index) add(s string) {
	x.strings[s], x.pairs[s[0]][s[1]] = true, true
	if key := s[:x.prefix]; !slices.Contains(x.lengths[key], len(s)) {
		x.lengths[key] = append(x.lengths[key], len(s))
	}
}

// find yields each of the strings that a text holds, after its offset.
func (x *index) find(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i+x.prefix <= len(text) && len(x.strings) > 0; i++ {
			if !x.pairs[text[i]][text[i+1]] {
				continue
			}
			for _, n := range x.lengths[text[i:i+x.prefix]] {
				if i+n <= len(text) && x.strings[text[i:i+n]] && !yield(i, text[i:i+n]) {
					return
				}
			}
		}
	}
}
