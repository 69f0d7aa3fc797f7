package secret

import (
	"regexp"
	"strings"
)

var (
	// letterRun matches a word of a name that is written in any of the usual ways.
	letterRun = regexp.MustCompile(`[A-Z]?[a-z]{3,}|[A-Z]{3,}`)
	// placeholderWord wants each word in one case, since a random key holds one in mixed case more often.
	placeholderWord = regexp.MustCompile(`[Ee]xample|EXAMPLE|[Dd]ummy|DUMMY|[Ff]ake|FAKE|[Yy]our|YOUR|[Ss]ample|SAMPLE|` +
		`(?i:placeholder|change_?me|replace|redacted|not_?a?_?real|invalid|xxxxxx|deadbeef)`)
)

// looksRandom reports whether a value seems to come from a generator, and not to be made of words.
func looksRandom(value string) bool {
	inWords, letters, all := 0, 0, 0
	for _, run := range letterRun.FindAllString(value, -1) {
		if isPronounceable(run) {
			inWords += len(run)
		}
	}
	for i := range len(value) {
		if isAlphanumeric(value[i]) {
			all++
		}
		if isAlphanumeric(value[i]) && !isDigit(value[i]) {
			letters++
		}
	}
	mixed := hasDigit(value) || value != strings.ToLower(value) && value != strings.ToUpper(value)
	return mixed && letters*8 > all && inWords*2 < all && inWords*4 < letters*3
}

// isPronounceable reports whether some letters have vowels as an English word has them.
func isPronounceable(letters string) bool {
	vowels, consonantsInRow := 0, 0
	for _, c := range strings.ToLower(letters) {
		consonantsInRow++
		if strings.ContainsRune("aeiouy", c) {
			vowels, consonantsInRow = vowels+1, 0
		} else if consonantsInRow > 3 || c == 'q' || c == 'z' {
			return false
		}
	}
	return vowels*4 >= len(letters)
}

// isPlaceholder reports whether a value was plainly typed by a person: it says so, counts up, or repeats itself.
func isPlaceholder(value string) bool {
	const repeat = 4
	predictable, seen := 0, map[string]bool{}
	for i := 1; i < len(value); i++ {
		last := value[max(0, i+1-repeat) : i+1]
		if step := value[i] - value[i-1]; step <= 1 || seen[last] || i > 1 && value[i]-value[i-2] == 1 {
			predictable++
		}
		seen[last] = true
	}
	return predictable*5 >= len(value)*3 || placeholderWord.MatchString(value)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

func isTokenByte(c byte) bool {
	switch c {
	case '_', '-', '.', '=', '+', '/', '~', '%', ':', '@', '|':
		return true
	}
	return isAlphanumeric(c)
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// lowerASCII differs from strings.ToLower in that it keeps every offset.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}
