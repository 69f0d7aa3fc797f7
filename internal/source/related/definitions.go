package related

import (
	"context"
	"regexp"
	"slices"

	"sotto/internal/source/syntax"
	"sotto/models"
)

// nearbyLines is how far from a new call an old one of the same form is taken to show how it is done.
const nearbyLines = 15

// definitions returns the definitions of the functions and fields that the change newly uses, and does not show.
func (s *search) definitions(ctx context.Context) ([]candidate, error) {
	var calls, fields []use
	for f := range s.changedFiles(func(f models.File) bool { return languageOf(f.Path) != nil && len(f.Added()) > 0 }) {
		in, err := s.read(ctx, f.Path)
		if err != nil {
			return nil, err
		}
		calls, fields = append(calls, s.newCalls(in, f)...), append(fields, s.newFields(in, f)...)
	}
	calls, fields = calls[:min(len(calls), maxNames)], fields[:min(len(fields), maxNames/3)]
	var queries []query
	for _, u := range slices.Concat(calls, fields) {
		queries = append(queries, query{u.in.lang, u.Name})
	}
	if err := s.scan(ctx, queries); err != nil {
		return nil, err
	}
	calls = slices.DeleteFunc(calls, func(u use) bool { return len(s.found[query{u.in.lang, u.Name}].definitions) == 0 })
	var found []candidate
	for i, u := range calls {
		occurrences := s.found[query{u.in.lang, u.Name}]
		defined, more, err := s.resolve(ctx, u.Name, occurrences.definitions, u.in, s.share(len(calls)-i))
		if err != nil {
			return nil, err
		}
		if d, ok := u.target(defined, len(occurrences.uses), more); ok && !s.isShown(d) {
			at := cause{u.in.path, u.Name, []lineID{{models.LineAdded, u.First}}}
			found = append(found, candidate{u.definitionSnippet(d, len(occurrences.uses)), d.NameLine, at})
		}
	}
	for i, u := range fields {
		declared, err := s.fieldContract(ctx, u, s.share(len(fields)-i))
		if err != nil {
			return nil, err
		}
		found = append(found, declared...)
	}
	return found, nil
}

// isShown reports whether the change's hunks have the start and the end of a definition.
func (x *Index) isShown(d definition) bool {
	return x.shows(d.in.path, d.NameLine) && x.shows(d.in.path, d.Last)
}

// newCalls returns the first call of each name in a file's added lines. It leaves out a call that a removed line or
// an unchanged one nearby makes in the same way.
func (x *Index) newCalls(in *source, file models.File) (calls []use) {
	isAdded := func(r syntax.Reference) bool { return x.edits[in.path][lineID{models.LineAdded, r.First}] }
	old := map[string][]syntax.Reference{}
	for _, r := range in.References {
		if r.Call && !isAdded(r) {
			old[r.Name] = append(old[r.Name], r)
		}
	}
	removed, seen := textOf(file, models.LineRemoved), map[string]bool{}
	for _, r := range in.References {
		if !r.Call || seen[r.Name] || !isAdded(r) || isCommonName(r.Name) || len(seen) == 2*maxNamesOfFile {
			continue
		}
		seen[r.Name] = true
		wasCalled := slices.ContainsFunc(removed, func(line string) bool {
			n := guessArguments(line, r.Name)
			return indexWord(line, r.Name) >= 0 && (n < 0 || n == r.Arguments)
		})
		isCalledNearby := slices.ContainsFunc(old[r.Name], func(o syntax.Reference) bool {
			return o.Arguments == r.Arguments && max(o.First-r.First, r.First-o.First) <= nearbyLines
		})
		if !wasCalled && !isCalledNearby && len(calls) < maxNamesOfFile {
			calls = append(calls, use{r, in})
		}
	}
	return calls
}

// contract matches the words with which a comment sets a condition on callers, or gives a unit.
var contract = regexp.MustCompile(`(?i)\b(?:must|callers?|never|only|not (?:be|safe|thread)|unsafe|assumes?|warning|` +
	`deprecated|in[- ]place|owner(?:ship)?|(?:milli|micro|nano)?seconds|cents|inclusive|exclusive)\b`)

// definitionSnippet returns the summary of what a new call refers to, weighed by the reason there is to doubt the call.
func (u use) definitionSnippet(d definition, uses int) models.Snippet {
	const manyUses = 50
	at, exits := u.site(), d.exits()
	has := func(is func(exit) bool) bool { return slices.ContainsFunc(exits, is) }
	hasResult := has(func(e exit) bool { return !e.fails && !e.bare })
	weight, what := 0.2, ""
	switch {
	case !d.Takes(u.Arguments) && d.First == d.SignatureLines.First: // A decorator may change the parameters.
		weight, what = 0.75, ", with other parameters than the new call gives"
	case at.used && !at.checked && mayBeEmpty(exits):
		weight, what = 0.65, ", which may return nothing"
	case !at.used && has(func(e exit) bool { return !e.raises && !e.empty && !e.bare }):
		weight, what = 0.6, ", whose result the new call ignores"
	case slices.ContainsFunc(d.comment(), func(n int) bool { return contract.MatchString(d.in.line(n)) }):
		weight = 0.55
	case len(at.handlers) == 0 && has(func(e exit) bool { return e.raises }):
		weight = 0.5
	case at.used && hasResult:
		weight = 0.45
	}
	text := d.summary()
	if isTest(u.in.path) {
		weight *= 0.5
	}
	if uses > manyUses && weight < weightConcrete { // What is called everywhere seldom surprises.
		weight *= 0.7
	}
	if len(text) > longSummaryBytes && weight < weightConcrete {
		weight *= 0.85
	}
	return models.Snippet{Path: d.in.path, Text: text, Reason: "defines " + d.fullName() + what, Weight: weight}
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
	// A call that does not fit is more often one of something else.
	isDoubtful := strength < linkNamed && !isCompound(u.Name) || slices.ContainsFunc(defined, func(d definition) bool {
		return d.HasParameters && d.Takes(u.Arguments) && isAnother(d) && u.linkTo(d) > linkImpossible
	})
	return closest[max(i, 0)], i >= 0 || !isDoubtful
}
