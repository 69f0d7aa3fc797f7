package related

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// A use is a name in a line of code.
type use struct {
	in *source
	// first and last index its lines, which are several for a long call.
	first, last int
	// qualified is true after a dot or the like, and qualifier is the name before that.
	qualified bool
	qualifier string
	// arguments is -1 unless the use is a call.
	arguments int
}

// useAt returns the first use of name in a line, outside comments and strings.
func (s *source) useAt(line int, name string) (use, bool) {
	if line >= len(s.code) {
		return use{}, false
	}
	at := indexWord(s.code[line], name)
	if at < 0 {
		return use{}, false
	}
	u := use{in: s, first: line, last: line, arguments: -1}
	before := s.code[line][:at]
	for _, mark := range []string{"?.", "!.", ".", "->", "::"} {
		if rest, ok := strings.CutSuffix(before, mark); ok && !strings.HasSuffix(rest, ".") {
			u.qualified = true
			u.qualifier = wordBefore(rest, len(rest))
			break
		}
	}
	if open := at + len(name); strings.HasPrefix(s.code[line][open:], "(") {
		code, _ := s.textFrom(line)
		arguments, end := splitList(code, open, false)
		u.arguments = len(arguments)
		u.last = line + strings.Count(code[:end], "\n")
	}
	return u, true
}

// A link is how strongly the text suggests that a use refers to a definition.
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
)

// requiredLink returns the weakest link that is enough to attribute a use to d, given how often the name is used and
// whether it has other definitions.
func requiredLink(d definition, uses int, namesakes bool) link {
	const fewUses = 30
	switch {
	case isCommonName(d.name), namesakes && !isCompound(d.name):
		return linkNamed
	case !namesakes && (isCompound(d.name) || d.owner != "" && uses <= fewUses):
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
	case !sameFile && d.isPrivate(), isGo && !samePackage && !unicode.IsUpper([]rune(d.name)[0]):
		return linkImpossible
	case d.owner != "":
		return u.linkToMember(d, samePackage)
	case u.qualified && u.namesModule(d):
		return linkNamed
	case u.qualified, isGo && !samePackage:
		return linkImpossible
	case sameFile:
		return linkOwn
	case samePackage, u.in.importsModule(d):
		return linkNamed
	default:
		return linkPossible
	}
}

func (u use) linkToMember(d definition, samePackage bool) link {
	if !u.qualified && !d.in.lang.implicitReceiver {
		return linkImpossible
	}
	knowsOwner := anyLineHas(u.in.code, d.owner)
	namedAfterOwner := strings.EqualFold(strings.ReplaceAll(u.qualifier, "_", ""), d.owner)
	onSelf := !u.qualified || oneOf(u.qualifier, "self", "this", "cls", "Self", "static")
	switch {
	case onSelf && u.in.typeAround(u.first) == d.owner:
		return linkOwn
	case !onSelf && (namedAfterOwner || knowsOwner && anyLineHas(u.in.code, u.qualifier, d.owner)):
		return linkNamed
	case onSelf && knowsOwner && anyLineHas(u.in.code, u.in.typeAround(u.first), d.owner):
		return linkNamed // A subclass.
	case knowsOwner, samePackage, u.in.importsModule(d):
		return linkLikely
	default:
		return linkPossible
	}
}

// typeAround returns the name of the type that a line belongs to, if any.
func (s *source) typeAround(line int) string {
	for depth := indent(s.code[line]); line >= 0 && depth > 0; line-- {
		code := s.code[line]
		n := indent(code)
		if n >= depth || n == len(code) {
			continue
		}
		switch h, ok := s.lang.heading(code); {
		case !ok:
		case h.kind == class || h.kind == extension:
			return h.name
		case h.owner != "":
			return h.owner
		default:
			depth = n
		}
	}
	return ""
}

func (d definition) isPrivate() bool {
	front := d.in.code[d.first][:d.end]
	return indexWord(front, "private") >= 0 || strings.HasPrefix(front, "static ") && path.Ext(d.in.path) == ".c"
}

// modules returns the names by which other files may import d's file.
func (d definition) modules() []string {
	folder := path.Base(path.Dir(d.in.path))
	switch stem := stemOf(d.in.path); {
	case d.in.lang.name == "go":
		if i := slices.IndexFunc(d.in.code, func(code string) bool { return strings.HasPrefix(code, "package ") }); i >= 0 {
			return []string{wordAt(d.in.code[i], len("package ")), folder}
		}
		return []string{folder}
	case oneOf(stem, "index", "__init__", "mod", "lib"):
		return []string{folder}
	default:
		return []string{stem}
	}
}

func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

func (s *source) importsModule(d definition) bool {
	return slices.ContainsFunc(d.modules(), func(module string) bool { return anyLineHas(s.importLines(), module) })
}

// namesModule reports whether u's qualifier is d's module, an alias of it, the
// package that exports it or its namespace.
func (u use) namesModule(d definition) bool {
	if d.in.lang.name == "c" && anyLineHas(d.in.code, "namespace", u.qualifier) {
		return true
	}
	return slices.ContainsFunc(append(d.modules(), path.Base(path.Dir(d.in.path))), func(module string) bool {
		return u.qualifier == module || anyLineHas(u.in.importLines(), u.qualifier, module)
	})
}
