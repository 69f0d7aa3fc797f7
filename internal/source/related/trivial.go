package related

import (
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/codeline"
	"sotto/models"
)

// A TrivialKind is a kind of change that needs no explaining.
type TrivialKind string

// The kinds of trivial change. A hunk that makes several has the last of them.
const (
	WhiteSpace TrivialKind = "white space"
	Comments   TrivialKind = "comments"
	Imports    TrivialKind = "imports"
)

// directive matches a comment that a compiler or a kernel obeys.
var directive = regexp.MustCompile(`^(?://go:|//export |// \+build|#!)`)

// trivialKind returns "" if a hunk changes code.
func trivialKind(h models.Hunk, before, after *side) TrivialKind {
	old, now := before.linesOf(h), after.linesOf(h)
	sameCode := slices.Equal(before.code(old, true), after.code(now, true))
	switch {
	case sameCode && squeezed(old) == squeezed(now):
		return WhiteSpace
	case sameCode:
		return Comments
	case slices.Equal(before.code(old, false), after.code(now, false)):
		return Imports
	}
	return ""
}

func squeezed(lines []sideLine) string {
	var b strings.Builder
	for _, l := range lines {
		b.WriteString(codeline.Squeeze(l.Text))
	}
	return b.String()
}

// code returns what is left of some lines without comments, and without the white space that means nothing in their
// language. Each token is given with the kind of node that it starts, which a line break can change.
func (s *side) code(lines []sideLine, withImports bool) (code []string) {
	for _, l := range lines {
		if s.lang == nil || l.tokens == nil { // Such a line may be part of a component's template.
			if text := strings.TrimRight(l.Text, " \t\r"); text != "" {
				code = append(code, text)
			}
			continue
		}
		start := len(code)
		for _, t := range l.tokens {
			if t.Comment && directive.MatchString(t.Text) || !t.Comment && (withImports || !t.Import) {
				code = append(code, t.Starts+" "+t.Text)
			}
		}
		if len(code) > start && s.lang.name == "python" {
			code = append(code, "\n"+l.Text[:indent(l.Text)])
		}
	}
	return code
}
