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
	maxCallLines = 8
	// maxWeighed is how many uses of one name are kept to choose from.
	maxWeighed = 200
)

// callers returns uses of the definitions that the change alters, where it has not updated them.
func (s *search) callers(ctx context.Context) ([]candidate, error) {
	var altered []alteration
	for f := range s.changedFiles(func(f models.File) bool {
		return f.Status != models.StatusAdded && languageOf(f.Path) != nil
	}) {
		found, err := s.alterations(ctx, f)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(found, byUrgency)
		altered = append(altered, found[:min(len(found), maxNamesOfFile)]...)
	}
	slices.SortStableFunc(altered, byUrgency)
	altered = altered[:min(len(altered), maxNames)]
	var queries []query
	for _, a := range altered {
		queries = append(queries, query{a.in.lang, a.Name})
	}
	if err := s.scan(ctx, queries); err != nil {
		return nil, err
	}
	var found []candidate
	for i, a := range altered {
		callers, err := s.callersOf(ctx, a, s.share(len(altered)-i))
		if err != nil {
			return nil, err
		}
		found = append(found, callers...)
	}
	return found, nil
}

// byUrgency puts first the alterations that are likeliest to break a caller, which get the budget first.
func byUrgency(a, b alteration) int {
	isUrgent := func(a alteration) bool { return a.signature || a.newlyEmpty || len(a.lostErrors) > 0 }
	return trueFirst(isUrgent(a), isUrgent(b))
}

// callersOf returns the uses of an old definition that are worth showing. The budget is of bytes to read.
func (s *search) callersOf(ctx context.Context, old alteration, budget int) ([]candidate, error) {
	occurrences := s.found[query{old.in.lang, old.Name}]
	defined, more, err := s.resolve(ctx, old.Name, occurrences.definitions, old.in, budget)
	if err != nil {
		return nil, err
	}
	c, moved := s.newCallee(old, defined)
	if moved && !old.differs() {
		return nil, nil
	}
	isShared := slices.ContainsFunc(c.namesakes, func(d definition) bool { return !d.IsLocal() })
	c.required = requiredLink(old.definition, len(occurrences.uses), more || isShared)
	var found []candidate
	seen := 0
	_, err = s.readEach(ctx, s.staleFirst(occurrences.uses, c), budget, func(in *source) {
		for _, r := range in.References {
			u := use{r, in}
			if r.Name != old.Name || seen == maxMatches || len(found) == maxWeighed {
				continue
			}
			if seen++; s.updated(u, c) || !c.isMeantBy(u) {
				continue
			}
			if snippet := c.snippet(u); snippet.Weight > 0 {
				found = append(found, candidate{snippet, u.First, cause{old.file, old.Name, old.changed}})
			}
		}
	})
	return found, err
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
// Otherwise code comes before tests, and the nearest file first.
func (x *Index) staleFirst(matches []git.Match, c callee) []git.Match {
	var stale, unedited, others []git.Match
	for _, m := range codeFirst(nearestFirst(matches, c.old.in.path)) {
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
