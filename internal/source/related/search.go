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
	// maxUses and maxNamesakes are how many uses and definitions of a name are weighed.
	maxUses      = 2000
	maxNamesakes = 20
)

type query struct {
	lang *language
	name string
}

// The occurrences of a name are the lines that may define it, and those that may
// use it and that the change did not add.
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
		for _, f := range x.files {
			x.edits[f.Path] = linesIn(f)
		}
	}
	names = x.unsearched(lang, names)
	found := make([]occurrences, len(names))
	err := x.diff.Search(ctx, names, lang.extensions, func(m git.Match) {
		for i, name := range names {
			if indexWord(m.Text, name) < 0 || pathkind.IsForeign(m.Path) {
				continue
			}
			if o := &found[i]; lang.mayDefine(m.Text, name) {
				o.definitions = append(o.definitions, m)
			} else if !x.edits[m.Path][lineID{models.LineAdded, m.Line}] && len(o.uses) < maxUses {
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

func (l *language) mayDefine(line, name string) bool {
	h, ok := l.isolatedHeading(l.mask(strings.TrimPrefix(line, "\ufeff")))
	return ok && h.name == name
}

// isolatedHeading is like heading, for a line whose neighbours are not known. It rules out what looks like a call.
func (l *language) isolatedHeading(code string) (heading, bool) {
	h, ok := l.heading(code)
	if ok && h.kind == maybeFunction {
		_, end := splitList(code, h.end+strings.IndexByte(code[h.end:], '('), true)
		after := strings.TrimSpace(code[end:])
		unclosed := strings.Count(code, "(") > strings.Count(code, ")")
		// Only C often puts the brace on the next line.
		ok = strings.HasPrefix(after, "{") || strings.HasPrefix(after, ":") || unclosed || after == "" && l.name == "c"
	}
	return h, ok
}

func isTest(file string) bool { return pathkind.Of(file) == pathkind.Test }

// resolve reads the definitions of a name, those nearest to a file first. It also
// returns the lines that turn out to be uses, and whether it left any unread.
func (x *Index) resolve(
	ctx context.Context, q query, near string,
) (defined []definition, uses []git.Match, more bool, err error) {
	o := x.searched[q]
	if o == nil {
		return nil, nil, false, nil
	}
	uses = slices.Clone(o.uses)
	for _, m := range nearestFirst(o.definitions, near) {
		if len(defined) == maxNamesakes || len(uses) >= 2*maxUses {
			return defined, uses, true, nil
		}
		s, err := x.read(ctx, m.Path, q.lang)
		if err != nil {
			return nil, nil, false, err
		}
		if m.Line > len(s.code) {
			continue
		}
		if d, ok := s.definitionAt(m.Line - 1); ok {
			defined = append(defined, d)
		} else if h, _ := q.lang.heading(s.code[m.Line-1]); h.kind == maybeFunction || h.kind == extension {
			uses = append(uses, m)
		}
	}
	return defined, uses, false, nil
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
