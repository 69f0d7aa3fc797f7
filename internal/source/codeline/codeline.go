// Package codeline compares lines of code, in any programming language.
package codeline

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// keyword matches the words of a program that say nothing about where a line is.
var keyword = regexp.MustCompile(`(?i)^(?:if|else|then|fi|do|done|begin|end|try|catch|except|finally|default|` +
	`return|break|continue|pass|raise|throw|err|error|ok|nil|null|none|true|false|0|1)$`)

// Commonplace reports whether a line could stand anywhere, as "} else {" and "return nil, err" could.
func Commonplace(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return !slices.ContainsFunc(words, func(word string) bool { return !keyword.MatchString(word) })
}

// Squeeze returns a line without any of its white space.
func Squeeze(line string) string { return strings.Join(strings.Fields(line), "") }

var token = regexp.MustCompile(`[\pL\d_]+|\S`)

// Tokens splits code into words and single marks.
func Tokens(code string) []string { return token.FindAllString(code, -1) }

// SameShape reports whether two pieces of code differ only in white space, and in
// names that were replaced wherever they stand.
func SameShape(before, after string) bool {
	renamed := map[string]string{}
	isName := func(t string) bool {
		first, _ := utf8.DecodeRuneInString(t)
		return (unicode.IsLetter(first) || first == '_') && !keyword.MatchString(t)
	}
	return slices.EqualFunc(Tokens(before), Tokens(after), func(old, now string) bool {
		if known, seen := renamed[old]; seen {
			return known == now
		}
		renamed[old] = now
		return old == now || isName(old) && isName(now)
	})
}
