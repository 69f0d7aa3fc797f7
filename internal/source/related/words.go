package related

import (
	"slices"
	"strings"
	"unicode"
)

var (
	// keywords start a statement, and so never start a definition or name a function.
	keywords = strings.Fields(`
		if else elif for foreach while do switch case catch with return throw raise await yield new assert goto go defer
		using lock try super sizeof typeof import from`)
	// libraryNames are in so many standard libraries that a call to one says nothing about the repository.
	libraryNames = strings.Fields(`
		add all any append apply bool call cap catch clear clone close compare contains copy count create decode delete
		dict done each encode equal equals err error errorf exec execute expect extend filter find flush float foreach
		format from func function get getattr has hasattr hashcode index indexof init insert int isempty isinstance
		items join keys len length list load lock log main make map match max min name new next open parse pop print
		printf println push put range read remove replace require reset run send set size slice sort split sprintf start
		stop str string strip test then tostring trim type unlock update value values wait write`)
	// fillerWords could be in any title or path.
	fillerWords = strings.Fields(`
		adr always and app architecture are cmd code common core data decision decisions default doc docs every false
		file files instead internal into lib must never nil none not null only our over pkg record records should src
		tests that the this through true use used using util utils via when`)
)

func oneOf(word string, list ...string) bool { return slices.Contains(list, word) }

func isKeyword(word string) bool { return slices.Contains(keywords, word) }

func isFiller(word string) bool { return slices.Contains(fillerWords, word) }

// isCommonName reports whether a name is too common or too short to identify a definition.
func isCommonName(name string) bool {
	return strings.HasPrefix(name, "__") || len(name) < 3 || slices.Contains(libraryNames, strings.ToLower(name))
}

// isCompound reports whether a name is made of several words, and so is
// unlikely to be used twice by chance.
func isCompound(name string) bool { return len(wordsOf(name)) > 1 }

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// wordAt returns the identifier that starts at an offset, if any.
func wordAt(text string, at int) string {
	end := at
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[at:end]
}

// splitWords returns the identifiers and numbers in a text.
func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) })
}

// indexWord returns the first offset of word as a whole word in text, or -1.
func indexWord(text, word string) int {
	for from := 0; word != ""; {
		n := strings.Index(text[from:], word)
		if n < 0 {
			break
		}
		start, end := from+n, from+n+len(word)
		if (start == 0 || !isWordByte(text[start-1]) || !isWordByte(word[0])) &&
			(end == len(text) || !isWordByte(text[end]) || !isWordByte(text[end-1])) {
			return start
		}
		from = start + 1
	}
	return -1
}

// wordsOf splits text, names in camel case included, into lower-case words.
func wordsOf(text string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// anyLineHas reports whether one of the lines has all of the words.
func anyLineHas(lines []string, words ...string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return indexWord(line, word) < 0 })
	})
}
