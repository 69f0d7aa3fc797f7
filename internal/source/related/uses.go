package related

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/git"
	"sotto/internal/source/pathkind"
	"sotto/internal/source/syntax"
	"sotto/models"
)

const (
	// A name in more files than maxUserFiles is too common to mean one thing, as is a single word in more than
	// maxUserFilesOfWord. It then counts only within ownerLines of its table or type.
	maxUserFiles, maxUserFilesOfWord, ownerLines = 10, 3, 4
	// maxUsers is how many lines that have one name are weighed.
	maxUsers = 50
)

var changelogName = regexp.MustCompile(`(?i)(?:^|/)(?:change(?:s|log)|history|news|releases?|release[_-]?notes|` +
	`upgrad(?:e|ing))(?:\.(?:md|rst|txt|adoc)$|$|\.d/)|(?:^|/)\.changeset/|\.(?:patch|diff|po|snap)$`)

// uses returns the untouched lines that still have a name which the change drops or renames.
func (s *search) uses(ctx context.Context) ([]candidate, error) {
	all, err := s.droppedNames(ctx)
	if err != nil {
		return nil, err
	}
	var queries []query
	for _, d := range all {
		for _, name := range d.spellings() {
			queries = append(queries, query{name: name})
		}
	}
	if err := s.scan(ctx, queries); err != nil {
		return nil, err
	}
	var found []candidate
	for i, d := range all {
		users, err := s.usersOf(ctx, d, s.share(len(all)-i))
		if err != nil {
			return nil, err
		}
		found = append(found, users...)
	}
	return found, nil
}

// droppedNames returns what the change drops, that of its migrations first.
func (s *search) droppedNames(ctx context.Context) (all []dropped, err error) {
	isInUse := func(file string) bool {
		return isSearchable(file) && !changelogName.MatchString(file) && slices.Contains(
			[]pathkind.Kind{pathkind.Source, pathkind.Config, pathkind.CI, pathkind.Tooling}, pathkind.Of(file))
	}
	for _, f := range s.change.Files {
		if (path.Ext(f.Path) == ".sql" || migrationPath.MatchString(f.Path)) && len(all) < maxNames && isInUse(f.Path) {
			all = append(all, droppedByMigration(f)...)
		}
	}
	for f := range s.changedFiles(func(f models.File) bool {
		return f.ChangedLines() > len(f.Added()) && !migrationPath.MatchString(f.Path) && isInUse(f.Path)
	}) {
		in, err := s.read(ctx, f.Path)
		if err != nil {
			return nil, err
		}
		all = append(all, droppedByRemoval(f.Path, interleave(f, in.lines))...)
	}
	return all[:min(len(all), maxNames)], nil
}

// spellings returns the forms in which other files may have the name.
func (d dropped) spellings() []string {
	words := wordsOf(d.name)
	if d.kind != kindColumn || len(words) < 2 {
		return []string{d.name}
	}
	camel := words[0]
	for _, word := range words[1:] {
		camel += strings.ToUpper(word[:1]) + word[1:]
	}
	return slices.Compact([]string{d.name, camel})
}

// remaining returns the lines that still have a dropped name, or none if the change only moves it.
func (s *search) remaining(d dropped) (matches []git.Match) {
	isSchema := d.kind == kindColumn || d.kind == kindTable
	for _, name := range d.spellings() {
		o := s.found[query{name: name}]
		isMoved := slices.ContainsFunc(o.added, func(m git.Match) bool {
			return d.isIn(m, name) && !isTest(m.Path) && pathkind.Of(m.Path) != pathkind.Docs &&
				(d.read || d.isDefinedBy(m))
		})
		if isMoved && !isSchema {
			return nil
		}
		for _, m := range o.uses {
			if d.isIn(m, name) {
				matches = append(matches, m)
			}
		}
	}
	return matches
}

// isIn reports whether a line that has a spelling of the name can be a use of it.
func (d dropped) isIn(m git.Match, name string) bool {
	at := indexWord(m.Text, name)
	before, after := m.Text[:at], m.Text[at+len(name):]
	isLonger := strings.HasPrefix(after, "-") && wordAt(after, 1) != "" ||
		strings.HasSuffix(before, "-") && len(before) > 1 && isWordByte(before[len(before)-2])
	switch {
	case isLonger, isComment(m.Text), migrationPath.MatchString(m.Path), changelogName.MatchString(m.Path):
		return false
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
		declared := captured(member, m.Text)
		if path.Ext(m.Path) == ".go" {
			declared = captured(firstWord, m.Text)
		}
		return declared == d.name && !strings.HasSuffix(m.Text, ",") || captured(ownField, m.Text) == d.name
	}
	return defines(m.Text, d.name)
}

// usersOf returns the lines that may break for lack of a name. The budget is of bytes to read.
func (s *search) usersOf(ctx context.Context, d dropped, budget int) ([]candidate, error) {
	matches := codeFirst(nearestFirst(s.remaining(d), d.path))
	weight, isAmbiguous := d.weigh(matches)
	if weight == 0 || isAmbiguous && d.owner == "" {
		return nil, nil
	}
	if !d.read && !d.renamed {
		matches = slices.DeleteFunc(matches, d.isDefinedBy)
	}
	matches = matches[:min(len(matches), maxUsers)]
	var found []candidate
	_, err := s.readEach(ctx, matches, budget, func(in *source) {
		for _, m := range matches {
			if m.Path != in.path || isAmbiguous && !d.isNearOwner(in, m.Line) {
				continue
			}
			if snippet := d.snippet(in, m.Line, weight); snippet.Text != "" {
				found = append(found, candidate{snippet, m.Line, d.cause})
			}
		}
	})
	return found, err
}

// weigh says how likely the lines that still have a name are to break, and whether they may mean something else.
func (d dropped) weigh(matches []git.Match) (weight float64, isAmbiguous bool) {
	files := map[string]bool{}
	var definedHere, definedElsewhere, readByCode bool
	for i, m := range matches {
		if i == 0 || m.Path != matches[i-1].Path {
			if kind := pathkind.Of(m.Path); kind == pathkind.Test || kind == pathkind.Docs {
				break // They are sorted last.
			}
		}
		files[m.Path] = true
		isDefined := d.isDefinedBy(m)
		definedHere = definedHere || isDefined && m.Path == d.path
		definedElsewhere = definedElsewhere || isDefined && m.Path != d.path
		readByCode = readByCode || !isDefined || languageOf(m.Path) != nil
	}
	isWord := !isCompound(d.name)
	isAmbiguous = len(files) > maxUserFiles || isWord && (len(files) > maxUserFilesOfWord || isFiller(d.name)) ||
		isWord && d.owner != "" && d.kind == kindColumn || d.kind == kindField && definedElsewhere
	switch {
	case d.kind == kindColumn, d.kind == kindTable:
		return 0.9, isAmbiguous
	case definedHere && !d.read:
		return 0, false
	case d.renamed && !d.read:
		return 0.85, isAmbiguous
	case d.renamed && !isWord:
		return 0.7, isAmbiguous
	case d.read && (readByCode || isWord):
		return 0, false // One reader fewer breaks nothing.
	case d.read:
		return 0.5, isAmbiguous // A setting that nothing reads any more.
	case definedElsewhere && d.kind == kindField:
		return 0.6, isAmbiguous
	case definedElsewhere, isWord && d.kind == kindKey && languageOf(d.path) != nil:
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
	return strings.Contains(strings.Join(wordsOf(strings.Join(near, " ")), ""), owner)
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
