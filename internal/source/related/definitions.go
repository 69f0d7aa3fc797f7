package related

import (
	"context"
	"slices"

	"sotto/models"
)

const (
	maxDefinitions = 3
	maxCalledNames = 12
)

// definitions returns the definitions of what part's added lines call.
func (x *Index) definitions(ctx context.Context, part models.File) ([]models.Snippet, error) {
	in, err := x.read(ctx, part.Path)
	if err != nil {
		return nil, err
	}
	calls := in.calls(part)
	names := namesOf(calls)
	if len(x.unsearched(in.lang, names)) > 0 {
		// One search serves the file's other chunks too.
		if err := x.search(ctx, in.lang, append(names, namesOf(in.calls(x.wholeFile(part)))...)); err != nil {
			return nil, err
		}
	}
	shown := linesIn(part)
	var snippets []models.Snippet
	for _, c := range calls {
		defined, more, err := x.resolve(ctx, c.Name, in, maxParsedBytes/len(calls))
		if err != nil {
			return nil, err
		}
		d, ok := c.target(defined, len(x.occurrences(in.lang, c.Name).uses), more)
		inChunk := ok && d.in.path == part.Path &&
			(shown[lineID{models.LineContext, d.NameLine}] || shown[lineID{models.LineAdded, d.NameLine}])
		if !ok || inChunk {
			continue
		}
		snippets = append(snippets, models.Snippet{Path: d.in.path, Text: d.text()})
		if len(snippets) == maxDefinitions {
			break
		}
	}
	return snippets, nil
}

// calls returns the first call of each name in part's added lines. Those that
// its removed lines did not make come first.
func (s *source) calls(part models.File) []use {
	removed, shown := textOf(part, models.LineRemoved), linesIn(part)
	var fresh, kept []use
	seen := map[string]bool{}
	for _, r := range s.References {
		if !r.Call || seen[r.Name] || !shown[lineID{models.LineAdded, r.First}] || isCommonName(r.Name) {
			continue
		}
		seen[r.Name] = true
		if anyLineHas(removed, r.Name) {
			kept = append(kept, use{r, s})
		} else if fresh = append(fresh, use{r, s}); len(fresh) == maxCalledNames {
			break
		}
	}
	calls := slices.Concat(fresh, kept)
	return calls[:min(len(calls), maxCalledNames)]
}

func namesOf(uses []use) []string {
	var names []string
	for _, u := range uses {
		names = append(names, u.Name)
	}
	return names
}

// target returns the definition that a call refers to, if the call is linked to one more strongly than to any
// other. More is true if there may be other definitions.
func (u use) target(defined []definition, uses int, more bool) (definition, bool) {
	var closest []definition
	strength := linkImpossible
	for _, d := range defined {
		switch l := u.linkTo(d); {
		case isTest(d.in.path) && !isTest(u.in.path):
		case l > strength:
			strength = l
			closest = []definition{d}
		case l == strength:
			closest = append(closest, d)
		}
	}
	if strength == linkImpossible {
		return definition{}, false
	}
	isAnother := func(d definition) bool { return !d.isOverloadOf(closest[0]) }
	namesakes := more || slices.ContainsFunc(defined, func(d definition) bool { return !d.IsLocal() && isAnother(d) })
	if strength < requiredLink(closest[0], uses, namesakes) || slices.ContainsFunc(closest, isAnother) {
		return definition{}, false
	}
	closest = callable(closest)
	i := slices.IndexFunc(closest, func(d definition) bool { return d.Takes(u.Arguments) })
	return closest[max(i, 0)], true
}
