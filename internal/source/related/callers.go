package related

import (
	"context"
	"slices"
	"strings"

	"sotto/internal/git"
	"sotto/internal/source/syntax"
	"sotto/models"
)

const (
	maxCallers, maxCallersOfOne = 4, 3
	maxCallLines                = 8
)

// callers returns uses of the definitions that part alters, where the change has not updated them.
func (x *Index) callers(ctx context.Context, part models.File) ([]models.Snippet, error) {
	all, err := x.alterations(ctx, x.wholeFile(part))
	if err != nil {
		return nil, err
	}
	shown := linesIn(part)
	altered := slices.DeleteFunc(slices.Clone(all), func(a alteration) bool {
		return !slices.ContainsFunc(a.changed, func(p lineID) bool { return shown[p] })
	})
	altered = altered[:min(len(altered), maxSearchNames)]
	if err := x.searchAltered(ctx, languageOf(part.Path), altered); err != nil {
		return nil, err
	}
	inChunk := func(u use) bool { return u.in.path == part.Path && shown[lineID{models.LineContext, u.First}] }
	var found []ranked
	for _, a := range altered {
		callers, err := x.callersOf(ctx, a.definition, inChunk, maxParsedBytes/len(altered))
		if err != nil {
			return nil, err
		}
		for i, c := range callers {
			c.rank = c.rank&rankStale - i // Each name gets a caller before any gets two.
			found = append(found, c)
		}
	}
	return snippetsOf(best(found, maxCallers)), nil
}

// searchAltered searches for the altered names. A search reads the whole tree, which is slow, so it also includes
// the names that the chunks of the next few files will ask for.
func (x *Index) searchAltered(ctx context.Context, lang *language, altered []alteration) error {
	var names []string
	add := func(altered []alteration) {
		for _, a := range altered {
			names = append(names, a.Name)
		}
	}
	add(altered)
	if len(x.unsearched(lang, names)) == 0 {
		return nil
	}
	unread := maxSearchNames
	for _, f := range x.change.Files {
		hasRoom := unread > 0 && len(x.unsearched(lang, names)) < maxSearchNames
		if !hasRoom || f.Status != models.StatusModified || languageOf(f.Path) != lang {
			continue
		}
		if _, known := x.altered[f.Path]; !known {
			unread--
		}
		others, _ := x.alterations(ctx, f) // The file's own chunk reports a failure.
		add(others)
	}
	return x.search(ctx, lang, names)
}

// callersOf returns the uses of an old definition that are most worth showing. The budget is of bytes to read.
func (x *Index) callersOf(ctx context.Context, old definition, inChunk func(use) bool, budget int) ([]ranked, error) {
	defined, more, err := x.resolve(ctx, old.Name, old.in, budget)
	if err != nil {
		return nil, err
	}
	c, moved := x.newCallee(old, defined)
	if moved {
		return nil, nil
	}
	matches := x.occurrences(old.in.lang, old.Name).uses
	isShared := slices.ContainsFunc(c.namesakes, func(d definition) bool { return !d.IsLocal() })
	c.required = requiredLink(old, len(matches), more || isShared)
	var found []ranked
	weighed := 0
	_, err = x.readEach(ctx, x.staleFirst(matches, c), budget, func(s *source) {
		for _, r := range s.References {
			u := use{r, s}
			if r.Name != old.Name || weighed == maxMatches {
				continue
			}
			if weighed++; inChunk(u) || x.updated(u, c) {
				continue
			}
			if rank, ok := c.rank(u); ok {
				text := excerpt(s.textOf(u.Lines), maxCallLines)
				found = append(found, ranked{models.Snippet{Path: s.path, Text: text}, rank})
			}
		}
	})
	if old.Kind != syntax.KindFunction && len(c.now) > 0 {
		return best(found, 1), err // A new value or base class seldom breaks a use, so one example will do.
	}
	return best(found, maxCallersOfOne), err
}

// updated reports whether the change already adapts a use to the new definition. An edit inside a long call may be
// about something else, so the call's arguments must fit too.
func (x *Index) updated(u use, c callee) bool {
	edited := x.adds(u.in.path, u.Lines)
	for line := u.First + 1; line <= u.Last; line++ {
		edited = edited || x.edits[u.in.path][lineID{models.LineRemoved, line}]
	}
	onlyFitsNow := !c.old.Takes(u.Arguments)
	return x.edits[u.in.path][lineID{models.LineAdded, u.First}] || c.takes(u.Arguments) && (edited || onlyFitsNow)
}

// staleFirst puts first the lines that look out of date, because only some files of a much-used name are read.
func (x *Index) staleFirst(matches []git.Match, c callee) []git.Match {
	var stale, unedited, others []git.Match
	for _, m := range nearestFirst(matches, c.old.in.path) {
		switch {
		case len(c.now) > 0 && !c.takes(guessArguments(m.Text, c.old.Name)):
			stale = append(stale, m)
		case !x.adds(m.Path, syntax.Lines{First: m.Line, Last: m.Line + maxCallLines}):
			unedited = append(unedited, m)
		default:
			others = append(others, m)
		}
	}
	return slices.Concat(stale, unedited, others)
}

// guessArguments counts the arguments of a call in a line that has not been parsed, or returns -1.
func guessArguments(line, name string) int {
	_, rest, _ := strings.Cut(line, name+"(")
	depth, commas := 0, 0
	for i, c := range rest {
		switch {
		case c == ')' && depth == 0:
			return commas + min(i, 1)
		case c == ',' && depth == 0:
			commas++
		case strings.ContainsRune("([{", c):
			depth++
		case strings.ContainsRune(")]}", c):
			depth--
		}
	}
	return -1
}
