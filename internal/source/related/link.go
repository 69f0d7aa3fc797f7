package related

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"sotto/internal/source/syntax"
)

// A use is a name in a file, other than where it is defined.
type use struct {
	syntax.Reference
	in *source
}

// A link is how strongly the code suggests that a use refers to a definition.
type link int

const (
	linkImpossible link = iota
	// linkPossible has only the name to go by.
	linkPossible
	// linkLikely is for a file that knows the definition's module or type.
	linkLikely
	// linkNamed is for a use that says which module or type it means.
	linkNamed
	// linkOwn is for a use in the same file or type.
	linkOwn
	// linkLocal is for a use in the function that holds the definition.
	linkLocal
)

// requiredLink returns the weakest link that is enough to attribute a use to d, given how often the name is used and
// whether it has other definitions.
func requiredLink(d definition, uses int, namesakes bool) link {
	const fewUses = 30
	switch {
	case isCommonName(d.Name), namesakes && !isCompound(d.Name):
		return linkNamed
	case !namesakes && (isCompound(d.Name) || d.Owner != "" && uses <= fewUses):
		return linkPossible
	default:
		return linkLikely
	}
}

func (u use) linkTo(d definition) link {
	sameFile := u.in.path == d.in.path
	samePackage := d.in.samePackage(u.in)
	isGo := d.in.lang.name == "go"
	switch {
	case d.IsLocal() && (!sameFile || !d.Scope.Holds(u.First)),
		!sameFile && d.isPrivate(),
		isGo && !samePackage && !unicode.IsUpper([]rune(d.Name)[0]):
		return linkImpossible
	case d.Owner != "":
		return u.linkToMember(d, samePackage)
	case u.Qualified && u.namesModule(d):
		return linkNamed
	case u.Qualified, isGo && !samePackage:
		return linkImpossible
	case d.IsLocal():
		return linkLocal
	case sameFile:
		return linkOwn
	case samePackage, u.in.importsModule(d):
		return linkNamed
	default:
		return linkPossible
	}
}

func (u use) linkToMember(d definition, samePackage bool) link {
	if !u.Qualified && !d.in.lang.implicitReceiver {
		return linkImpossible
	}
	namedAfterOwner := strings.EqualFold(strings.ReplaceAll(u.Qualifier, "_", ""), d.Owner)
	onSelf := !u.Qualified || oneOf(u.Qualifier, "self", "this", "cls", "Self", "static")
	switch {
	case onSelf && u.Owner == d.Owner:
		return linkOwn
	case !onSelf && (namedAfterOwner || u.in.mentionsTogether(u.Qualifier, d.Owner)):
		return linkNamed
	case onSelf && u.in.mentionsTogether(u.Owner, d.Owner):
		return linkNamed // A subclass.
	case u.in.mentions(d.Owner), samePackage, u.in.importsModule(d):
		return linkLikely
	default:
		return linkPossible
	}
}

// modules returns the names by which other files may import this one.
func (s *source) modules() []string {
	if s.lang.name == "go" {
		return append(slices.Clone(s.Namespaces), moduleOf(s.path, s.lang))
	}
	return []string{moduleOf(s.path, s.lang)}
}

// moduleOf returns the name by which a file is imported, as far as its path tells.
func moduleOf(file string, lang *language) string {
	if stem := stemOf(file); lang.name != "go" && !oneOf(stem, "index", "__init__", "mod", "lib") {
		return stem
	}
	return path.Base(path.Dir(file))
}

func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

// importsModule reports whether the file imports d's module. If it imports d's name, that must be from there.
func (s *source) importsModule(d definition) bool {
	var name []string
	if d.Owner == "" && anyLineHas(s.Imports, d.Name) {
		name = []string{d.Name}
	}
	return slices.ContainsFunc(d.in.modules(), func(module string) bool { return s.imports(module, name...) })
}

// namesModule reports whether u's qualifier is d's module, an alias of it, the
// package that exports it or its namespace.
func (u use) namesModule(d definition) bool {
	return slices.Contains(d.in.Namespaces, u.Qualifier) ||
		slices.ContainsFunc(append(d.in.modules(), path.Base(path.Dir(d.in.path))), func(module string) bool {
			return u.Qualifier == module || u.in.imports(module, u.Qualifier)
		})
}
