// Package words compares short texts by the words that they share.
package words

import (
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Split returns text's words in lower case. Names in camelCase are divided, and
// in scripts that have no spaces each character is a word.
func Split(text string) []string {
	var b strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) || unspaced(r) || unspaced(previous) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// A Set is the sorted hashes of a text's words, for comparing it with many others.
type Set []uint64

// Likeness runs from 0, for texts with no word in common, to 1.
func (s Set) Likeness(other Set) float64 {
	both := shared(s, other)
	return float64(both) / float64(max(1, len(s)+len(other)-both))
}

// Covered returns the share of part's words that are in text.
func Covered(part, text string) float64 {
	x := NewSet(part)
	return float64(shared(x, NewSet(text))) / float64(max(1, len(x)))
}

// NewSet returns the stems of the words of text that carry its meaning.
func NewSet(text string) Set {
	filler := strings.Fields("a an and are as at be by for from if in is it its of on or so that the this to when which will with")
	var found Set
	previous := ""
	for _, w := range Split(text) {
		if r, _ := utf8.DecodeRuneInString(w); unspaced(r) {
			// Any two sentences share single characters, so these count in pairs.
			found, previous = append(found, hash(previous+w)), w
			continue
		}
		if previous = ""; !slices.Contains(filler, w) {
			found = append(found, hash(stem(w)))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func hash(word string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(word))
	return h.Sum64()
}

func stem(word string) string {
	for _, ending := range []string{"ing", "ed", "es", "e", "s"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) > 2 {
			return root
		}
	}
	return word
}

func shared(a, b Set) int {
	n := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		x, y := a[i], b[j]
		if x == y {
			n++
		}
		if x <= y {
			i++
		}
		if y <= x {
			j++
		}
	}
	return n
}
