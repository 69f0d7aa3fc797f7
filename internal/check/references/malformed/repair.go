package malformed

import (
	"fmt"
	"slices"
	"strings"

	"sotto/internal/check/references/snapshot"
	"sotto/internal/source/syntax"
)

// maxRepairs is how many places are tried for a missing token. Each try parses the file again.
const maxRepairs = 4

// missingToken finds a token whose absence from the end of a line is the file's only error. New syntax adds words
// and forms to a language, and does not make its punctuation optional.
func (s source) missingToken(p *snapshot.Pair, name string) *Error {
	repaired := func(at int, token string) *syntax.Tree {
		tree := p.Parse(name, name, []byte(s.Source[:at]+token+s.Source[at:]))
		if tree == nil || tree.Root.HasError() {
			return nil
		}
		return tree
	}
	if s.Language == syntax.Ruby && repaired(len(s.Source), "\nend\n") != nil {
		return &Error{Message: "an `end` is missing"}
	}
	candidates := ","
	if among("java rust c_sharp php", string(s.Language)) {
		candidates = "; ,"
	}
	for _, last := range s.lineEndsNear(s.Errors()[0]) {
		for token := range strings.FieldsSeq(candidates) {
			tree := repaired(last.EndByte(), token)
			if tree != nil && (token == ";" || isList(tree.NodeAt(last.EndByte(), last.EndByte()+1))) {
				return &Error{Line: last.EndLine(), Message: fmt.Sprintf("a `%s` is missing", token)}
			}
		}
	}
	return nil
}

// missingQuote finds a string that may have several lines, and whose closing at the end of its first would leave the
// file with no error.
func (s source) missingQuote(p *snapshot.Pair, name string) *Error {
	isOdd := func(text, mark string) bool { return (strings.Count(text, mark)-strings.Count(text, `\`+mark))%2 == 1 }
	tries := 0
	for _, mark := range []string{`"""`, `"`, "`"} {
		if !isOdd(s.Source, mark) {
			continue
		}
		start := 0
		for i, line := range strings.SplitAfter(s.Source, "\n") {
			at := start + len(strings.TrimRight(line, " \t\r\n;,)"))
			if start += len(line); !isOdd(line, mark) {
				continue
			}
			if tries++; tries > maxRepairs {
				return nil
			}
			if tree := p.Parse(name, name, []byte(s.Source[:at]+mark+s.Source[at:])); tree != nil && !tree.Root.HasError() {
				return &Error{Line: i + 1, Message: "a string is not closed"}
			}
		}
	}
	return nil
}

// lineEndsNear returns the last tokens of the lines from just before an error, but not those that need no more.
func (s source) lineEndsNear(err syntax.Node) (ends []syntax.Node) {
	from := slices.IndexFunc(s.tokens, func(token syntax.Node) bool { return token.EndLine() >= err.StartLine() })
	for i := max(0, from-1); from >= 0 && i+1 < len(s.tokens) && len(ends) < maxRepairs; i++ {
		if token := s.tokens[i]; s.tokens[i+1].StartLine() > token.EndLine() && !among("; , { ( [ :", token.Text()) {
			ends = append(ends, token)
		}
	}
	return ends
}

// isList reports whether a node's items must have commas between them. Those of a type in TypeScript need not.
func isList(n syntax.Node) bool {
	return among("object array arguments formal_parameters named_imports export_clause enum_body dictionary list set "+
		"tuple argument_list parameters array_initializer field_declaration_list field_initializer_list enum_variant_list "+
		"array_expression match_arm array_creation_expression hash initializer_expression", n.Kind())
}
