package related

import (
	"slices"

	"sotto/internal/source/syntax"
)

// What makes a caller worth showing. Each outweighs all that follow it.
const (
	rankStale = 1 << (5 - iota)
	rankCall
	rankElsewhere
	rankNotTest
	rankNamed
)

// A callee is an altered definition, with the other definitions of its name.
type callee struct {
	old definition
	// now holds its new form and its overloads, and namesakes the unrelated definitions with the same name.
	now, namesakes []definition
	// required is the weakest link by which a use counts as one of old.
	required link
}

// newCallee divides the definitions of old's name into its new forms and its namesakes. It also reports whether old
// only moved within its package.
func (x *Index) newCallee(old definition, defined []definition) (c callee, moved bool) {
	c.old = old
	var alongside []definition
	for _, d := range defined {
		sameUnit := old.in.sameUnit(d.in) || old.in.samePackage(d.in)
		edited := x.adds(d.in.path, d.SignatureLines)
		switch {
		case sameUnit && d.Owner == old.Owner && !d.IsLocal():
			moved = moved || edited && d.Signature == old.Signature
			c.now = append(c.now, d)
		case edited && d.Owner != "":
			alongside = append(alongside, d)
		default:
			c.namesakes = append(c.namesakes, d)
		}
	}
	// Methods that change together are an interface and what implements it.
	if len(c.now) == 0 {
		c.namesakes = append(c.namesakes, alongside...)
	}
	c.now = callable(c.now)
	return c, moved
}

// takes reports whether a new form of the definition takes that many arguments.
func (c callee) takes(arguments int) bool {
	return slices.ContainsFunc(c.now, func(d definition) bool { return d.Takes(arguments) })
}

// rank says how much a use is worth showing. It reports false if the use may well be of something else.
func (c callee) rank(u use) (rank int, ok bool) {
	// A one-word name that is not called is more likely a variable, except in Ruby, whose calls need no brackets.
	likelyVariable := c.old.Kind == syntax.KindFunction && !u.Call && !isCompound(u.Name) && u.in.lang.name != "ruby"
	if u.Import && len(c.now) > 0 && !c.isHidden() || !u.Import && likelyVariable {
		return 0, false
	}
	strength := u.linkTo(c.old)
	if strength < c.required ||
		slices.ContainsFunc(c.namesakes, func(d definition) bool { return u.linkTo(d) >= strength }) {
		return 0, false
	}
	for weight, applies := range map[int]bool{
		rankStale:     !c.takes(u.Arguments),
		rankCall:      u.Call,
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

// isHidden reports whether the definition was exported and no longer is.
func (c callee) isHidden() bool {
	isExported := func(d definition) bool {
		return slices.Contains(d.Modifiers, "export") || slices.Contains(d.Modifiers, "pub")
	}
	return isExported(c.old) && !slices.ContainsFunc(c.now, isExported)
}
