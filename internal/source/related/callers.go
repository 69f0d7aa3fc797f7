package related

import (
	"context"
	"path"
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
	rankProduct
	rankNamed
)

// callers returns the uses that the change left alone of what part alters.
func (x *Index) callers(ctx context.Context, part models.File, lang *language) ([]models.Snippet, error) {
	if !mayAlter(part, lang) {
		return nil, nil
	}
	all, err := x.alterations(ctx, x.whole(part), lang)
	if err != nil {
		return nil, err
	}
	shown := placesIn(part)
	altered := slices.DeleteFunc(slices.Clone(all), func(a alteration) bool {
		return !slices.ContainsFunc(a.by, func(p place) bool { return shown[p] })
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

// searchAltered searches for the altered names. Reading the tree is what takes
// time, so it takes along those that other chunks will ask for.
func (x *Index) searchAltered(ctx context.Context, lang *language, altered []alteration) error {
	var names []string
	add := func(altered []alteration) {
		for _, a := range altered {
			names = append(names, a.name)
		}
	}
	if add(altered); len(x.unsearched(lang, names)) == 0 {
		return nil
	}
	for _, f := range x.files {
		if len(x.unsearched(lang, names)) < maxSearchNames && f.Status != models.StatusDeleted &&
			x.languageOf(f.Path) == lang && mayAlter(f, lang) {
			others, _ := x.alterations(ctx, f, lang) // The file's own chunk reports a failure.
			add(others)
		}
	}
	return x.search(ctx, lang, names)
}

// A subject is an altered definition, with the others of its name.
type subject struct {
	old definition
	// now holds its new form and its overloads, and rivals what merely shares its name.
	now, rivals []definition
	needed      link
}

func (x *Index) callersOf(ctx context.Context, old definition, shown map[place]bool) ([]ranked, error) {
	defined, uses, more, err := x.resolve(ctx, query{old.in.lang, old.name}, old.in.path)
	if err != nil {
		return nil, err
	}
	s, moved := x.subjectOf(old, defined)
	if moved {
		return nil, nil
	}
	s.needed = needed(old, len(uses), more || len(s.rivals) > 0)
	var found []ranked
	files := map[string]bool{}
	for _, m := range x.suspectsFirst(uses, s) {
		if !files[m.Path] && len(files) == maxCallerFiles || m.Path == old.in.path &&
			shown[place{models.LineContext, m.Line}] {
			continue
		}
		files[m.Path] = true
		in, err := x.read(ctx, m.Path, old.in.lang)
		if err != nil {
			return nil, err
		}
		if u, ok := in.useAt(m.Line-1, old.name); ok && !x.updated(u, s) {
			if rank, ok := s.rank(u); ok {
				found = append(found, ranked{
					models.Snippet{Path: m.Path, Text: excerpt(in.lines[u.first:u.last+1], maxCallLines)}, rank,
				})
			}
		}
	}
	if old.kind != function && len(s.now) > 0 {
		return best(found, 1), nil // A new value or base class seldom breaks a use, so one example will do.
	}
	return best(found, maxCallersOfOne), nil
}

// subjectOf sorts out the definitions of old's name. It reports whether old only
// moved within its package.
func (x *Index) subjectOf(old definition, defined []definition) (s subject, moved bool) {
	s.old = old
	var alongside []definition
	for _, d := range defined {
		sameUnit := d.in.path == old.in.path || old.in.lang.name == "c" && stemOf(d.in.path) == stemOf(old.in.path) ||
			old.in.lang.packaged && path.Dir(d.in.path) == path.Dir(old.in.path)
		edited := x.adds(d.in.path, d.first, d.last)
		switch {
		case sameUnit && d.owner == old.owner:
			moved = moved || edited && d.signature == old.signature
			s.now = append(s.now, d)
		case edited && d.owner != "":
			alongside = append(alongside, d)
		default:
			s.rivals = append(s.rivals, d)
		}
	}
	// Methods that change together are an interface and what implements it.
	if len(s.now) == 0 {
		s.rivals = append(s.rivals, alongside...)
	}
	// A class's own line does not say what its constructor takes.
	for i, d := range s.now {
		if d.kind == class && old.kind == function {
			s.now[i] = d.constructor()
		}
	}
	return s, moved
}

// adds reports whether the change adds any line from the index first to last.
func (x *Index) adds(file string, first, last int) bool {
	for line := first; line <= last; line++ {
		if x.edits[file][place{models.LineAdded, line + 1}] {
			return true
		}
	}
	return false
}

// updated reports whether the author has seen to a use. An edit inside a long
// call may be to something else, so its arguments must fit too.
func (x *Index) updated(u use, s subject) bool {
	edited := x.adds(u.in.path, u.first, u.last)
	for line := u.first + 1; line <= u.last; line++ {
		edited = edited || x.edits[u.in.path][place{models.LineRemoved, line + 1}]
	}
	return x.adds(u.in.path, u.first, u.first) || s.fits(u) && (edited || u.arguments >= 0 && !s.old.takes(u.arguments))
}

func (s subject) fits(u use) bool {
	return slices.ContainsFunc(s.now, func(d definition) bool { return u.arguments < 0 || d.takes(u.arguments) })
}

// suspectsFirst orders uses by how stale their first line looks, as not all the
// files of a much-used name are read.
func (x *Index) suspectsFirst(uses []git.Match, s subject) []git.Match {
	var stale, unedited, others []git.Match
	for _, m := range nearestFirst(uses, s.old.in.path) {
		line := newSource(m.Path, s.old.in.lang, m.Text)
		switch u, ok := line.useAt(0, s.old.name); {
		case !ok:
		case !s.fits(u) && strings.Count(line.code[0], "(") <= strings.Count(line.code[0], ")"):
			stale = append(stale, m)
		case !x.adds(m.Path, m.Line, m.Line+maxCallLines):
			unedited = append(unedited, m)
		default:
			others = append(others, m)
		}
	}
	return slices.Concat(stale, unedited, others)
}

// rank reports false for a use that may well be of something else.
func (s subject) rank(u use) (rank int, ok bool) {
	listed := strings.TrimSpace(u.in.code[u.first]) == s.old.name+"," // As in a long import.
	imported, called := listed || u.in.isImport(u.first), u.arguments >= 0
	if imported && len(s.now) > 0 || s.old.kind == function && !called && !imported && !isCompound(s.old.name) &&
		u.in.lang.name != "ruby" {
		return 0, false
	}
	tie := u.linkTo(s.old)
	if tie < s.needed || slices.ContainsFunc(s.rivals, func(d definition) bool { return u.linkTo(d) >= tie }) {
		return 0, false
	}
	for weight, applies := range map[int]bool{
		rankStale: !s.fits(u), rankCall: called, rankElsewhere: u.in.path != s.old.in.path, rankProduct: !isTest(u.in.path),
		rankNamed: tie >= named,
	} {
		if applies {
			rank += weight
		}
	}
	return rank, true
}
