package related

import (
	"context"
	"slices"
	"strings"

	"sotto/internal/git"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

const (
	// maxSearchNames is how many names one search looks for.
	maxSearchNames = 40
	// maxMatches is how many lines that may use a name are weighed, and how many that may define it.
	maxMatches = 2000
	// maxNamesakes is how many definitions of a name are weighed.
	maxNamesakes = 40
	// maxParsedBytes is how much code is read to answer one question. Its names share that equally.
	maxParsedBytes = 4 << 20
	// maxParsedFiles is how many files are read for the uses of one name, and how many for its definitions.
	maxParsedFiles = 40
)

type query struct {
	lang *language
	name string
}

// The occurrences of a name are the lines that may define it, and those that may
// use it and that the change did not add. A line can be in both lists.
type occurrences struct {
	definitions, uses []git.Match
}

// unsearched returns the names that have yet to be searched for, each once.
func (x *Index) unsearched(lang *language, names []string) []string {
	var missing []string
	for _, name := range names {
		if x.searched[query{lang, name}] == nil && !slices.Contains(missing, name) && len(missing) < maxSearchNames {
			missing = append(missing, name)
		}
	}
	return missing
}

// search looks for names in one run of git. If that fails, they count as not
// found, so that the next chunk does not wait for the same failure.
func (x *Index) search(ctx context.Context, lang *language, names []string) error {
	if x.edits == nil {
		x.edits = map[string]map[lineID]bool{}
		for _, f := range x.change.Files {
			x.edits[f.Path] = linesIn(f)
		}
	}
	names = x.unsearched(lang, names)
	found := make([]occurrences, len(names))
	err := x.repo.Search(ctx, names, lang.extensions, func(m git.Match) {
		for i, name := range names {
			at := indexWord(m.Text, name)
			if at < 0 || pathkind.IsForeign(m.Path) {
				continue
			}
			o := &found[i]
			if len(o.definitions) < maxMatches && mayDefine(m.Text[:at], m.Text[at+len(name):]) {
				o.definitions = append(o.definitions, m)
			}
			if len(o.uses) < maxMatches && !x.edits[m.Path][lineID{models.LineAdded, m.Line}] {
				o.uses = append(o.uses, m)
			}
		}
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		clear(found)
	}
	for i, name := range names {
		x.searched[query{lang, name}] = &found[i]
	}
	return err
}

// mayDefine rules out a line on which the text around a name shows it to be a use, so that its file need not be parsed.
func mayDefine(before, after string) bool {
	before = strings.TrimSpace(before)
	switch first := wordAt(before, 0); {
	case strings.HasSuffix(before, "."): // As in exports.name = f, def self.name and fun Type.name.
		return strings.HasPrefix(strings.TrimSpace(after), "=") || first == "def" || indexWord(before, "fun") >= 0
	case before == "":
		return strings.TrimSpace(after) != "," // As in a long import.
	case strings.ContainsAny(before[len(before)-1:], "=([!,:") && !strings.HasSuffix(before, "::"),
		strings.HasSuffix(before, "=>"):
		return false
	default:
		return !isKeyword(first) || first == "using"
	}
}

func isTest(file string) bool { return pathkind.Of(file) == pathkind.Test }

// readEach reads the files of some matches in their order, until a budget of bytes is spent.
// It reports whether any file is left unread.
func (x *Index) readEach(
	ctx context.Context, matches []git.Match, budget int, visit func(*source),
) (more bool, err error) {
	seen := map[string]bool{}
	for _, m := range matches {
		if seen[m.Path] {
			continue
		}
		if budget <= 0 || len(seen) == maxParsedFiles {
			return true, nil
		}
		seen[m.Path] = true
		s, err := x.read(ctx, m.Path)
		if err != nil {
			return false, err
		}
		budget -= s.size
		visit(s)
	}
	return false, nil
}

// resolve returns the definitions of a name, and reports whether there may be more. It looks first in a file itself,
// then in those that add the name or whose name the file mentions, and then in the nearest.
func (x *Index) resolve(
	ctx context.Context, name string, from *source, budget int,
) (defined []definition, more bool, err error) {
	likely := []git.Match{{Path: from.path}}
	var others []git.Match
	for _, m := range nearestFirst(x.occurrences(from.lang, name).definitions, from.path) {
		module := moduleOf(m.Path, from.lang)
		if x.edits[m.Path][lineID{models.LineAdded, m.Line}] || from.mentions(module) || from.imports(module) {
			likely = append(likely, m)
		} else {
			others = append(others, m)
		}
	}
	more, err = x.readEach(ctx, append(likely, others...), budget, func(s *source) {
		defined = append(defined, s.definitions(name)...)
	})
	return defined[:min(len(defined), maxNamesakes)], more || len(defined) > maxNamesakes, err
}

// occurrences returns none for a name that was not searched for.
func (x *Index) occurrences(lang *language, name string) occurrences {
	if o := x.searched[query{lang, name}]; o != nil {
		return *o
	}
	return occurrences{}
}

// nearestFirst sorts matches by how much of their path they share with a file's.
func nearestFirst(matches []git.Match, file string) []git.Match {
	shared := func(m git.Match) (n int) {
		for n < len(file) && n < len(m.Path) && file[n] == m.Path[n] {
			n++
		}
		return n
	}
	return slices.SortedStableFunc(slices.Values(matches), func(a, b git.Match) int { return shared(b) - shared(a) })
}
