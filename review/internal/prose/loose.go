package prose

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// keywords are the words that may stand beside a name in code, with only a space between.
const keywords = "and or not in is as if elif else elsif unless then do while until for when case return yield await " +
	"async raise throw throws new del delete assert lambda def class module func fun fn function var val let const mut " +
	"ref pub static final public private protected override readonly local export declare defer go range type struct " +
	"enum interface import package extends implements instanceof typeof except rescue global nonlocal sudo exec " +
	"select where null int bool string error void"

var (
	// plainWord is a word alone, or with the mark that would follow it in a sentence.
	plainWord = regexp.MustCompile(`^\(?(\pL[\p{Ll}']*(?:-\p{Ll}+)*)[.,:)]*$`)
	// operand is the start of a name or of a shell's variable.
	operand = regexp.MustCompile(`^\$?\pL`)
	// clause matches the statements that have prepositions of their own.
	clause = regexp.MustCompile(`^(?:import|from|export|for|with|async|raise|yield|select|insert|update|delete) `)
)

// hasLooseWords reports whether a line adds words that are joined to others by nothing but a space. In most languages
// that does not parse. In Ruby, a shell or SQL it may, so there it is all that tells a phrase from a command.
func hasLooseWords(line, code string) bool {
	if strings.ContainsAny(line[len(line)-1:], ";{,") || clause.MatchString(line) {
		return false
	}
	fields, loose := strings.Fields(line), 0
	isNew := func(field string) bool {
		m := plainWord.FindStringSubmatch(field)
		return m != nil && !isKeyword(m[1]) && !hasWord(code, words(m[1])[0])
	}
	for i := 1; i < len(fields); i++ {
		left, right := fields[i-1], fields[i]
		if !endsInLetter(left) || !operand.MatchString(right) || isKeyword(left) || isKeyword(right) {
			continue
		}
		if isNew(left) || isNew(right) {
			loose++
		}
	}
	// One such word is enough if it only leads up to the old code, as in "set a = 1".
	leadsUp := len(fields) > 1 && isNew(fields[0]) && endsInLetter(fields[0]) && operand.MatchString(fields[1]) &&
		slices.ContainsFunc(fields[1:], func(field string) bool { return startsAlike(field, code) })
	return loose >= 2 || leadsUp
}

func endsInLetter(field string) bool { return strings.TrimRightFunc(field, unicode.IsLetter) != field }

// isKeyword takes every word in capitals for one, as SQL's are.
func isKeyword(word string) bool {
	return slices.Contains(strings.Fields(keywords), word) || len(word) > 1 && word == strings.ToUpper(word)
}
