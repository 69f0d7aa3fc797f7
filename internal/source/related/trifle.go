package related

import (
	"regexp"
	"slices"
	"strings"
)

// A Trifle is a kind of change that needs no explaining.
type Trifle string

// The trifles. A hunk with several has the last.
const (
	WhiteSpace Trifle = "white space"
	Comments   Trifle = "comments"
	Imports    Trifle = "imports"
)

// All but directive match masked code.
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

func trifle(before, after side) Trifle {
	bare := func(s side) string { return strings.Join(strings.Fields(strings.Join(s.lines, "")), "") }
	switch {
	case slices.Equal(before.tokens(true), after.tokens(true)) && bare(before) == bare(after):
		return WhiteSpace
	case slices.Equal(before.tokens(true), after.tokens(true)):
		return Comments
	case slices.Equal(before.tokens(false), after.tokens(false)):
		return Imports
	}
	return ""
}

// tokens returns what is left of the lines without comments, and without the
// white space that means nothing in their language.
func (s side) tokens(imports bool) (tokens []string) {
	listing := opensImports(s.section)
	for i, code := range s.code {
		imported := listing && (importItem.MatchString(code) || importsEnd.MatchString(code)) || wholeImport.MatchString(code)
		listing = listing && importItem.MatchString(code) || opensImports(code)
		switch line := s.lines[i]; {
		case s.lang != nil && directive.MatchString(line):
			tokens = append(tokens, strings.TrimSpace(line))
		case strings.TrimSpace(code) == "":
		case s.lang == nil:
			tokens = append(tokens, strings.TrimRight(line, " \t\r"))
		case imports || !imported:
			if s.lang.comment == "#" { // Its statements end with their lines, and may nest by indentation.
				tokens = append(tokens, "\n"+line[:len(line)-len(strings.TrimLeft(line, " \t"))])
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
