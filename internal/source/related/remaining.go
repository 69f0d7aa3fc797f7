package related

import (
	"slices"
	"strings"

	"sotto/internal/git"
	"sotto/internal/source/pathkind"
	"sotto/internal/source/syntax"
	"sotto/models"
)

// isIn reports whether a line that has a spelling of the name can be a use of it.
func (d dropped) isIn(m git.Match, name string) bool {
	at := indexWord(m.Text, name)
	before, after := m.Text[:at], m.Text[at+len(name):]
	isLonger := strings.HasPrefix(after, "-") && wordAt(after, 1) != "" ||
		strings.HasSuffix(before, "-") && len(before) > 1 && isWordByte(before[len(before)-2])
	switch {
	case isLonger, isComment(m.Text), isRecord(m.Path):
		return false
	case d.kind == kindField && d.isDefinedBy(m):
		return true
	case d.kind == kindField && strings.HasSuffix(before, "::"):
		return strings.HasSuffix(before, d.owner+"::") || m.Path == d.path
	case d.kind == kindRoute:
		return !importLine.MatchString(m.Text) && !strings.HasSuffix(before, ".")
	case d.kind == kindVariable && !d.read && languageOf(d.path) != nil:
		return languageOf(m.Path) != languageOf(d.path) || inString(before) // The others are callers.
	case d.kind == kindKey || d.kind == kindField:
		// A bare name in code is a variable of its own.
		return languageOf(m.Path) == nil || inString(before) || strings.HasSuffix(before, ".") ||
			strings.HasSuffix(before, "->") || strings.HasSuffix(before, ":") || afterDefinition.MatchString(after) &&
			strings.HasPrefix(after, ":") && !strings.HasPrefix(after, ":=")
	}
	return true
}

// inString reports whether the start of a line leaves a string open.
func inString(before string) bool {
	return strings.ContainsAny(literal.ReplaceAllString(before, ""), "\"'`")
}

// isDefinedBy reports whether a line gives the name a meaning of its own.
func (d dropped) isDefinedBy(m git.Match) bool {
	switch d.kind {
	case kindColumn, kindTable:
		return false
	case kindField:
		return declaredField(m.Path, m.Text) == d.name && !strings.HasSuffix(m.Text, ",") ||
			captured(ownField, m.Text) == d.name || definingWord.MatchString(m.Text[:max(0, indexWord(m.Text, d.name))])
	}
	return defines(m.Text, d.name)
}

// A tally sums up the lines, outside tests and documents, that still have a name.
type tally struct {
	files                                     map[string]bool
	definedHere, definedElsewhere, readByCode bool
}

// tally takes matches in the order of codeFirst.
func (d dropped) tally(matches []git.Match) tally {
	t := tally{files: map[string]bool{}}
	for _, m := range matches {
		if !t.files[m.Path] && isTestOrDocument(m.Path) {
			break
		}
		t.files[m.Path] = true
		isDefined := d.isDefinedBy(m)
		t.definedHere = t.definedHere || isDefined && m.Path == d.path
		t.definedElsewhere = t.definedElsewhere || isDefined && m.Path != d.path
		t.readByCode = t.readByCode || !isDefined || languageOf(m.Path) != nil
	}
	return t
}

// weigh says how likely the lines that still have a name are to break, and whether they may mean something else.
func (d dropped) weigh(t tally) (weight float64, isAmbiguous bool) {
	isWord := !isCompound(d.name)
	isAmbiguous = len(t.files) > maxUserFiles || isWord && (len(t.files) > maxUserFilesOfWord || isFiller(d.name)) ||
		isWord && d.owner != "" && d.kind == kindColumn || d.kind == kindField && t.definedElsewhere
	switch {
	case d.kind == kindColumn, d.kind == kindTable:
		return 0.9, isAmbiguous
	case t.definedHere && !d.read:
		return 0, false
	case d.renamed && !d.read:
		return 0.85, isAmbiguous
	case d.renamed && !isWord:
		return 0.7, isAmbiguous
	case d.read && (t.readByCode || isWord):
		return 0, false // One reader fewer breaks nothing.
	case d.read:
		return 0.5, isAmbiguous // A setting that nothing reads any more.
	case t.definedElsewhere && d.kind == kindField:
		return 0.6, isAmbiguous
	case isWord && d.kind == kindKey && languageOf(d.path) != nil:
		return 0.35, isAmbiguous
	case t.definedElsewhere:
		return 0.45, isAmbiguous
	default:
		return 0.8, isAmbiguous
	}
}

// isNearOwner reports whether the lines around one, or the heading of its function, name the table or the type.
func (d dropped) isNearOwner(in *source, line int) bool {
	near := slices.Concat(in.textOf(syntax.Lines{First: max(1, line-ownerLines), Last: line + ownerLines}),
		[]string{in.line(in.functionAt(line).Heading)})
	owner := strings.TrimSuffix(strings.Join(wordsOf(d.owner), ""), "s")
	text := strings.ReplaceAll(strings.Join(near, " "), d.name, "")
	return strings.Contains(strings.Join(wordsOf(text), ""), owner)
}

// snippet returns a line that has the name. One that says little by itself comes with its neighbours.
func (d dropped) snippet(in *source, line int, weight float64) models.Snippet {
	const fewWords = 3
	lines := []int{line}
	if len(strings.Fields(in.line(line))) < fewWords && len(wordsOf(in.line(line))) < len(wordsOf(d.name))+fewWords {
		lines = []int{line - 1, line, line + 1}
	}
	if d.owner != "" && d.isNearOwner(in, line) {
		weight += 0.05
	}
	switch pathkind.Of(in.path) {
	case pathkind.Test:
		weight *= 0.45
	case pathkind.Docs, pathkind.Generated, pathkind.Asset:
		weight *= 0.4
	default:
	}
	return models.Snippet{
		Path: in.path, Text: in.pick(lines, len(lines)), Weight: weight,
		Reason: "still has the " + d.kind + " " + d.name + ", which the change drops or renames",
	}
}
