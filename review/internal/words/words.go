// Package words compares short texts by the words that they share. It has no
// list of words or endings, so that it treats every language alike: a short word
// counts for little, and words that begin alike are taken for forms of one word.
package words

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// fullWeight is the weight of a word that is long enough to carry meaning.
	fullWeight = 6
	// stemLength is the fewest letters that two forms of a word have in common.
	stemLength = 4
)

// Split returns text's words in lower case. A word also ends where the script
// changes, and names in camelCase are divided.
func Split(text string) []string {
	found := split(text)
	for i, w := range found {
		found[i] = strings.ToLower(w)
	}
	return found
}

func split(text string) []string {
	var b strings.Builder
	previous := ' '
	for _, r := range text {
		if !unicode.In(r, unicode.Mark, unicode.Lm) { // These belong to the letter before them.
			if unicode.IsUpper(r) && unicode.IsLower(previous) || script(r) != script(previous) {
				b.WriteByte(' ')
			}
			previous = r
		}
		b.WriteRune(r)
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
}

// script returns the script of r if no space need stand between it and a word in another script, or else nil.
func script(r rune) *unicode.RangeTable {
	if r <= unicode.MaxLatin1 {
		return nil
	}
	for _, s := range []*unicode.RangeTable{
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	} {
		if unicode.Is(s, r) {
			return s
		}
	}
	return nil
}

// A Set is the distinct words of a text in order, ready to be compared with many others.
type Set []word

type word struct {
	letters []rune
	weight  int
}

// NewSet returns the words of text.
func NewSet(text string) Set {
	var s Set
	// Decomposing makes a Korean syllable as long as the sounds in it.
	for _, w := range split(norm.NFKD.String(text)) {
		letters := []rune(strings.ToLower(w))
		switch script(letters[0]) {
		case unicode.Han: // Most words are one or two characters.
			s = append(append(s, ngrams(letters, 1, 2)...), ngrams(letters, 2, 2)...)
		case unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar:
			s = append(s, ngrams(letters, 3, 2)...)
		case unicode.Hiragana: // It spells particles and endings.
			s = append(s, word{letters, 1})
		case unicode.Katakana:
			s = append(s, word{letters, fullWeight})
		default:
			s = append(s, word{letters, weigh(w, len(letters))})
		}
	}
	slices.SortStableFunc(s, func(a, b word) int { return slices.Compare(a.letters, b.letters) })
	return slices.CompactFunc(s, word.matches)
}

// ngrams stands in for the words of a script that has no spaces: it returns every run of n letters.
func ngrams(letters []rune, n, weight int) (found Set) {
	for i := range len(letters) - n + 1 {
		found = append(found, word{letters[i : i+n], weight})
	}
	return found
}

// weigh gives little weight to a short word, unless it is a number or an abbreviation such as SQL.
func weigh(text string, length int) int {
	switch {
	case length >= stemLength, strings.ContainsFunc(text, unicode.IsDigit):
		return fullWeight
	case length > 1 && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsUpper(r) }):
		return fullWeight
	default:
		return max(1, length-1)
	}
}

// matches reports whether two words are equal, or differ only in an ending that is at most half of either.
func (w word) matches(other word) bool {
	common, longest := 0, max(len(w.letters), len(other.letters))
	for common < min(len(w.letters), len(other.letters)) && w.letters[common] == other.letters[common] {
		common++
	}
	if common == longest {
		return true
	}
	return common >= stemLength && 2*common >= longest && !unicode.IsDigit(w.letters[common-1])
}

func (s Set) has(w word) bool {
	i, _ := slices.BinarySearchFunc(s, w, func(a, b word) int { return slices.Compare(a.letters, b.letters) })
	return i < len(s) && s[i].matches(w) || i > 0 && s[i-1].matches(w)
}

// Without returns the words of s that are not in other.
func (s Set) Without(other Set) Set { return slices.DeleteFunc(slices.Clone(s), other.has) }

// Within returns the words of s that are in other.
func (s Set) Within(other Set) Set { return s.Without(s.Without(other)) }

// Meaningful reports whether s has at least as much weight as one long word.
func (s Set) Meaningful() bool {
	_, total := s.weightIn(nil)
	return total >= fullWeight
}

// ShareIn returns how much of s is in other, by weight, from 0 to 1.
func (s Set) ShareIn(other Set) float64 {
	shared, total := s.weightIn(other)
	return float64(shared) / float64(max(1, total))
}

// Similarity runs from 0, for texts with no word in common, to 1, for texts with the same words.
func (s Set) Similarity(other Set) float64 {
	shared, total := s.weightIn(other)
	otherShared, otherTotal := other.weightIn(s)
	return float64(shared+otherShared) / float64(max(1, total+otherTotal))
}

func (s Set) weightIn(other Set) (shared, total int) {
	for _, w := range s {
		total += w.weight
		if other.has(w) {
			shared += w.weight
		}
	}
	return shared, total
}
