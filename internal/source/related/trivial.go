package related

import (
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/codeline"
)

// A TrivialKind is a kind of change that needs no explaining.
type TrivialKind string

// The kinds of trivial change. A hunk that makes several has the last of them.
const (
	WhiteSpace TrivialKind = "white space"
	Comments   TrivialKind = "comments"
	Imports    TrivialKind = "imports"
)

// Except for directive, these patterns match masked code.
var (
	wholeImport = regexp.MustCompile(
		`^\s*(?:import\s[^;]*;?|from\s+[\w.]+\s+import\s[^;]*|(?:pub\s+)?use\s+[\w:\\{}, *]+;|using\s+[\w. =]+;|` +
			`#\s*include\s.*|require(?:_relative)?\s+\x01+|(?:const|let|var)\s+[\w{}, ]+=\s*require\(\x01+\);?)\s*$`,
	)
	importItem = regexp.MustCompile(`^\s*(?:(?:[\w.]+\s+)?\x01+|\w+(?:\s+as\s+\w+)?,?)?\s*$`)
	importsEnd = regexp.MustCompile(`^\s*(?:\)|\}\s*from\s*\x01+;?)\s*$`)
	codeToken  = regexp.MustCompile(`\x01+|[\pL\w]+|[-+*/=<>&|!]+|\S`)
	// directive matches a comment that a compiler or a kernel obeys.
	directive = regexp.MustCompile(`^\s*(?://go:|//export |// \+build|#!)`)
)

// trivialKind returns "" if a hunk changes code.
func trivialKind(before, after side) TrivialKind {
	sameCode := slices.Equal(before.tokens(true), after.tokens(true))
	switch {
	case sameCode && codeline.Squeeze(strings.Join(before.lines, "")) == codeline.Squeeze(strings.Join(after.lines, "")):
		return WhiteSpace
	case sameCode:
		return Comments
	case slices.Equal(before.tokens(false), after.tokens(false)):
		return Imports
	}
	return ""
}

// tokens returns what is left of the lines without comments, and without the
// white space that means nothing in their language.
func (s side) tokens(withImports bool) (tokens []string) {
	inList := opensImports(s.section)
	for i, code := range s.code {
		imported := inList && (importItem.MatchString(code) || importsEnd.MatchString(code)) || wholeImport.MatchString(code)
		inList = inList && importItem.MatchString(code) || opensImports(code)
		switch line := s.lines[i]; {
		case s.lang != nil && directive.MatchString(line):
			tokens = append(tokens, strings.TrimSpace(line))
		case strings.TrimSpace(code) == "":
		case s.lang == nil:
			tokens = append(tokens, strings.TrimRight(line, " \t\r"))
		case withImports || !imported:
			if s.lang.comment == "#" { // Its statements end with their lines, and may nest by indentation.
				tokens = append(tokens, "\n"+line[:indent(line)])
			}
			for _, at := range codeToken.FindAllStringIndex(code, -1) {
				tokens = append(tokens, line[at[0]:at[1]])
			}
		}
	}
	return tokens
}

func opensImports(code string) bool {
	code = strings.TrimSpace(code)
	return (strings.HasSuffix(code, "(") || strings.HasSuffix(code, "{")) && wholeImport.MatchString(code)
}
