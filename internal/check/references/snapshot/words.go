package snapshot

import (
	"bytes"
	"strings"
)

// isSeparator reports whether git takes a character to end a word. It knows no letters beyond ASCII, but those do
// no harm in a word.
func isSeparator(r rune) bool {
	return r < 0x80 && r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// Word returns the longest word in a name, such as "service" in "user-service". Only words can be searched for.
func Word(name string) (longest string) {
	for word := range strings.FieldsFuncSeq(name, isSeparator) {
		if len(word) >= len(longest) {
			longest = word
		}
	}
	return longest
}

// HasWord reports whether a text has a name that is not part of a longer word.
func HasWord(text, name string) bool {
	for from := 0; name != ""; from++ {
		at := strings.Index(text[from:], name)
		if at < 0 {
			break
		}
		from += at
		if end := from + len(name); (from == 0 || isSeparator(rune(text[from-1]))) &&
			(end == len(text) || isSeparator(rune(text[end]))) {
			return true
		}
	}
	return false
}

// HasAnyWord reports whether a text has one of a set of words.
func HasAnyWord(text []byte, words map[string]bool) bool {
	for word := range bytes.FieldsFuncSeq(text, isSeparator) {
		if words[string(word)] {
			return true
		}
	}
	return false
}
