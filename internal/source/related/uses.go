package related

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/git"
	"sotto/internal/source/pathkind"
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

// isRecord reports whether a file only records what was done, and so cannot break.
func isRecord(file string) bool {
	return migrationPath.MatchString(file) || schemaDump.MatchString(file) || changelogName.MatchString(file)
}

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
	for f := range s.changedFiles(func(f models.File) bool {
		return (path.Ext(f.Path) == ".sql" || migrationPath.MatchString(f.Path)) && isInUse(f.Path)
	}) {
		all = append(all, droppedByMigration(f)...)
		s.left -= minFileBytes
	}
	for f := range s.changedFiles(func(f models.File) bool {
		return len(all) < maxNames && f.ChangedLines() > len(f.Added()) && !isRecord(f.Path) && isInUse(f.Path)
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
			return d.isIn(m, name) && !isTestOrDocument(m.Path) && (d.read || d.isDefinedBy(m))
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

// usersOf returns the lines that may break for lack of a name. The budget is of bytes to read.
func (s *search) usersOf(ctx context.Context, d dropped, budget int) ([]candidate, error) {
	matches := codeFirst(nearestFirst(s.remaining(d), d.path))
	weight, isAmbiguous := d.weigh(d.tally(matches))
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
			isInView := func(name string) bool { return indexWord(in.line(m.Line), name) >= 0 } // It may be masked.
			if m.Path != in.path || !slices.ContainsFunc(d.spellings(), isInView) || isAmbiguous && !d.isNearOwner(in, m.Line) {
				continue
			}
			if snippet := d.snippet(in, m.Line, weight); snippet.Text != "" {
				found = append(found, candidate{snippet, m.Line, d.cause})
			}
		}
	})
	return found, err
}
