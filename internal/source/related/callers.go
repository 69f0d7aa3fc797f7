package related

import (
	"context"
	"slices"
	"strings"

	"sotto/internal/git"
	"sotto/models"
)

const (
	maxCallers, maxCallersOfOne = 4, 3
	maxCallLines                = 8
	// maxCallerFiles is how many files are read for the uses of one name.
	maxCallerFiles = 200
)

// What makes a caller worth showing. Each outweighs all that follow it.
const (
	rankStale = 1 << (5 - iota)
	rankCall
	rankElsewhere
	rankNotTest
	rankNamed
)

// callers returns uses of the definitions that part alters, where the change has not updated them.
func (x *Index) callers(ctx context.Context, part models.File, lang *language) ([]models.Snippet, error) {
	if !mayAlter(part, lang) {
		return nil, nil
	}
	all, err := x.alterations(ctx, x.wholeFile(part), lang)
	if err != nil {
		return nil, err
	}
	shown := linesIn(part)
	altered := slices.DeleteFunc(slices.Clone(all), func(a alteration) bool {
		return !slices.ContainsFunc(a.changed, func(p lineID) bool { return shown[p] })
	})
	altered = altered[:min(len(altered), maxSearchNames)]
	if err := x.searchAltered(ctx, lang, altered); err != nil {
		return nil, err
	}
	var found []ranked
	for _, a := range altered {
		callers, err := x.callersOf(ctx, a.definition, shown)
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
// the names that other chunks will ask for.
func (x *Index) searchAltered(ctx context.Context, lang *language, altered []alteration) error {
	var names []string
	add := func(altered []alteration) {
		for _, a := range altered {
			names = append(names, a.name)
		}
	}
	add(altered)
	if len(x.unsearched(lang, names)) == 0 {
		return nil
	}
	for _, f := range x.files {
		hasRoom := len(x.unsearched(lang, names)) < maxSearchNames
		if hasRoom && f.Status != models.StatusDeleted && x.languages.of(f.Path) == lang && mayAlter(f, lang) {
			others, _ := x.alterations(ctx, f, lang) // The file's own chunk reports a failure.
			add(others)
		}
	}
	return x.search(ctx, lang, names)
}

// A callee is an altered definition, with the other definitions of its name.
type callee struct {
	old definition
	// now holds its new form and its overloads, and namesakes the unrelated definitions with the same name.
	now, namesakes []definition
	// required is the weakest link by which a use counts as one of old.
	required link
}

// callersOf returns the uses of an old definition that are most worth showing, outside the lines already shown.
func (x *Index) callersOf(ctx context.Context, old definition, shown map[lineID]bool) ([]ranked, error) {
	defined, uses, more, err := x.resolve(ctx, query{old.in.lang, old.name}, old.in.path)
	if err != nil {
		return nil, err
	}
	c, moved := x.newCallee(old, defined)
	if moved {
		return nil, nil
	}
	c.required = requiredLink(old, len(uses), more || len(c.namesakes) > 0)
	var found []ranked
	files := map[string]bool{}
	for _, m := range x.staleFirst(uses, c) {
		overLimit := !files[m.Path] && len(files) == maxCallerFiles
		if overLimit || m.Path == old.in.path && shown[lineID{models.LineContext, m.Line}] {
			continue
		}
		files[m.Path] = true
		in, err := x.read(ctx, m.Path, old.in.lang)
		if err != nil {
			return nil, err
		}
		u, ok := in.useAt(m.Line-1, old.name)
		if !ok || x.updated(u, c) {
			continue
		}
		if rank, ok := c.rank(u); ok {
			text := excerpt(in.lines[u.first:u.last+1], maxCallLines)
			found = append(found, ranked{models.Snippet{Path: m.Path, Text: text}, rank})
		}
	}
	if old.kind != function && len(c.now) > 0 {
		return best(found, 1), nil // A new value or base class seldom breaks a use, so one example will do.
	}
	return best(found, maxCallersOfOne), nil
}

// newCallee divides the definitions of old's name into its new forms and its namesakes. It also reports whether old
// only moved within its package.
func (x *Index) newCallee(old definition, defined []definition) (c callee, moved bool) {
	c.old = old
	var alongside []definition
	for _, d := range defined {
		sameUnit := old.in.sameUnit(d.in) || old.in.samePackage(d.in)
		edited := x.adds(d.in.path, d.first, d.last)
		switch {
		case sameUnit && d.owner == old.owner:
			moved = moved || edited && d.signature == old.signature
			c.now = append(c.now, d)
		case edited && d.owner != "":
			alongside = append(alongside, d)
		default:
			c.namesakes = append(c.namesakes, d)
		}
	}
	// Methods that change together are an interface and what implements it.
	if len(c.now) == 0 {
		c.namesakes = append(c.namesakes, alongside...)
	}
	// A class's own line does not say what its constructor takes.
	for i, d := range c.now {
		if d.kind == class && old.kind == function {
			c.now[i] = d.constructor()
		}
	}
	return c, moved
}

// adds reports whether the change adds any line from the index first to last.
func (x *Index) adds(file string, first, last int) bool {
	for line := first; line <= last; line++ {
		if x.edits[file][lineID{models.LineAdded, line + 1}] {
			return true
		}
	}
	return false
}

// updated reports whether the change already adapts a use to the new definition. An edit inside a long call may be
// about something else, so the call's arguments must fit too.
func (x *Index) updated(u use, c callee) bool {
	edited := x.adds(u.in.path, u.first, u.last)
	for line := u.first + 1; line <= u.last; line++ {
		edited = edited || x.edits[u.in.path][lineID{models.LineRemoved, line + 1}]
	}
	onlyFitsNow := u.arguments >= 0 && !c.old.takes(u.arguments)
	return x.adds(u.in.path, u.first, u.first) || c.fits(u) && (edited || onlyFitsNow)
}

// fits reports whether a new form of the definition takes as many arguments as a use gives.
func (c callee) fits(u use) bool {
	return slices.ContainsFunc(c.now, func(d definition) bool { return u.arguments < 0 || d.takes(u.arguments) })
}

// staleFirst puts first the uses whose first line looks out of date, because only some files of a much-used name
// are read.
func (x *Index) staleFirst(uses []git.Match, c callee) []git.Match {
	var stale, unedited, others []git.Match
	for _, m := range nearestFirst(uses, c.old.in.path) {
		line := newSource(m.Path, c.old.in.lang, m.Text)
		switch u, ok := line.useAt(0, c.old.name); {
		case !ok:
		case !c.fits(u) && strings.Count(line.code[0], "(") <= strings.Count(line.code[0], ")"):
			stale = append(stale, m)
		case !x.adds(m.Path, m.Line, m.Line+maxCallLines):
			unedited = append(unedited, m)
		default:
			others = append(others, m)
		}
	}
	return slices.Concat(stale, unedited, others)
}

// rank says how much a use is worth showing. It reports false if the use may well be of something else.
func (c callee) rank(u use) (rank int, ok bool) {
	listed := strings.TrimSpace(u.in.code[u.first]) == c.old.name+"," // As in a long import.
	imported := listed || u.in.isImport(u.first)
	isCall := u.arguments >= 0
	// A one-word name that is not called is more likely a variable, except in Ruby, whose calls need no brackets.
	likelyVariable := c.old.kind == function && !isCall && !isCompound(c.old.name) && u.in.lang.name != "ruby"
	if imported && len(c.now) > 0 || !imported && likelyVariable {
		return 0, false
	}
	strength := u.linkTo(c.old)
	if strength < c.required ||
		slices.ContainsFunc(c.namesakes, func(d definition) bool { return u.linkTo(d) >= strength }) {
		return 0, false
	}
	for weight, applies := range map[int]bool{
		rankStale:     !c.fits(u),
		rankCall:      isCall,
		rankElsewhere: u.in.path != c.old.in.path,
		rankNotTest:   !isTest(u.in.path),
		rankNamed:     strength >= linkNamed,
	} {
		if applies {
			rank += weight
		}
	}
	return rank, true
}
