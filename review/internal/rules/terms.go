package rules

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sotto/internal/source/pathkind"
	"sotto/review/internal/words"
)

// commonWords say nothing of what a rule, a path or a line of code is about.
var commonWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`the and for are but not you all any can has have had was were will with that this
		these those from they them their there then than when where which what who why how its into only also each every
		other some such one two use used using must never always should may does don our your out over more most same
		about after before been being both here just like make need new old per see via way well would instead because
		else def func function var let const return true false nil null none self import package public private static
		void int string class type get set add file code name value line src lib pkg internal main index app com org`) {
		set[stem(word)] = true
	}
	return set
}()

// terms returns the distinct terms of a text, in order. A term is a word without its ending, or else a whole
// name of several words, such as time.Now or user_id, with = before it.
func terms(text string) (found []string) {
	seen := map[string]bool{}
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r != '_' && r != '.' && r != '/' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	}) {
		if !seen[name] {
			seen[name], found = true, appendTerms(found, name)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func appendTerms(found []string, name string) []string {
	for _, word := range words.Split(name) {
		if short := stem(word); len(word) > 2 && !commonWords[short] && strings.Trim(word, "0123456789") != "" {
			found = append(found, short)
		}
	}
	previous := ""
	for piece := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '/' }) {
		camelCase := strings.LastIndexFunc(piece, unicode.IsUpper) > 0 && strings.ContainsFunc(piece, unicode.IsLower)
		if camelCase || strings.Contains(strings.Trim(piece, "_"), "_") {
			found = append(found, "="+piece)
		}
		if len(previous) > 1 && !unicode.IsDigit(rune(previous[0])) {
			found = append(found, "="+previous+"."+piece)
		}
		previous = piece
	}
	return found
}

func stem(word string) string {
	for _, ending := range []string{"s", "ing", "ed", "e", "i", "y"} {
		if short, ok := strings.CutSuffix(word, ending); ok && len(short) > 2 && !strings.HasSuffix(word, "ss") {
			word = short
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && word[n-1] < 0x80 { // So that logging is log.
		word = word[:n-1]
	}
	return word
}

// languageNames match the ways in which a text names a family of languages. Case matters in names that are also words.
var languageNames = map[string]*regexp.Regexp{
	"go":     regexp.MustCompile(`\b(Golang|golang)\b|\bGo\b(?:[^ ]|$| [^tbo]| test)|\.go\b`),
	"python": regexp.MustCompile(`(?i)\b(python|django|flask|pytest|fastapi)\b|\.py\b`),
	"javascript": regexp.MustCompile(
		`(?i:\b(javascript|typescript|[jt]sx|vue|svelte)\b|\.[jt]s\b)|\b(React|Angular|JS|TS)\b`),
	"java":   regexp.MustCompile(`(?i)\b(java|kotlin|scala)\b|\.kt\b`),
	"csharp": regexp.MustCompile(`\bC#|\.NET\b|\.cs\b`),
	"c":      regexp.MustCompile(`\bC\+\+|\bC (code|files)\b|\.(c|cc|cpp|h|hpp)\b`),
	"rust":   regexp.MustCompile(`(?i)\brust\b|\.rs\b`),
	"ruby":   regexp.MustCompile(`(?i:\b(ruby|rspec)\b)|\bRails\b|\.rb\b`),
	"php":    regexp.MustCompile(`(?i)\b(php|laravel|symfony)\b`),
	"swift":  regexp.MustCompile(`\bSwift(UI)?\b|\.swift\b`),
}

// languagesIn returns the families of languages that a text names, in no order.
func languagesIn(text string) (found []string) {
	for language, names := range languageNames {
		if names.MatchString(text) {
			found = append(found, language)
		}
	}
	return found
}

// languageOf returns the family of a file's language.
func languageOf(file string) string {
	switch language := pathkind.Language(file); language {
	case "typescript", "vue", "svelte":
		return "javascript"
	case "kotlin", "scala", "groovy":
		return "java"
	case "cpp":
		return "c"
	default:
		return language
	}
}
