// Package symbols finds the uses that a change breaks, in any language that can describe its files as scopes, symbols
// and expressions.
//
// A [Language] turns a syntax tree into a [File], and says where imports lead. This package follows each use that may
// be affected to its definition, after the change and before it. Whatever cannot be followed is unknown, and nothing
// is reported of it.
package symbols

import (
	"sotto/internal/source/syntax"
)

// A Kind says what a symbol is.
type Kind int

// The kinds of symbol.
const (
	// Opaque is a symbol of which nothing is known but that it exists.
	Opaque Kind = iota
	Module
	// Class is any type that has members.
	Class
	Function
	// Alias stands for its Target. An import is one, and so is a variable whose type is known.
	Alias
	// Block is a scope of local names.
	Block
)

// A Symbol is something that has a name, or a scope, or both.
type Symbol struct {
	Name string
	Kind Kind
	// Path is the file that declares the symbol. Line and EndLine enclose the declaration without its body.
	Path          string
	Line, EndLine int
	// Private is true if no other file can use the symbol.
	Private bool

	// Members are held by key, which is the name, with any mark that keeps the language's namespaces apart.
	Members map[string][]*Symbol
	// Bases have more members: they are a class's supertypes, or what a module imports with a wildcard.
	Bases []*Expr
	// Open is true if there are members that cannot be seen, so that no name is known to be missing.
	Open bool
	// Partial is true if there may be such members. A name then counts as missing only if it was there before.
	Partial bool
	// OwnsConstants is true if no base, even an unknown one, has a member whose name is in capitals.
	OwnsConstants bool
	// Outer is where a name is looked for next, if this is a scope that lacks it.
	Outer *Symbol

	// Target is what an Alias stands for, or what a Function returns. It is nil if that is unknown.
	Target *Expr
	// Signature is nil if a Function's parameters are unknown.
	Signature *Signature
	// Body is the source of a method that shows no sign of overriding another. It tells a rename from a removal.
	Body string

	// owner has the symbol as a member under key.
	owner *Symbol
	key   string
	// unread is true of a module whose file has not been parsed.
	unread bool
}

// Add makes member a member of s, and returns it.
func (s *Symbol) Add(key string, member *Symbol) *Symbol {
	if s.Members == nil {
		s.Members = map[string][]*Symbol{}
	}
	member.owner, member.key = s, key
	s.Members[key] = append(s.Members[key], member)
	return member
}

// Nest returns a new scope of local names within s.
func (s *Symbol) Nest() *Symbol { return &Symbol{Kind: Block, Path: s.Path, Outer: s} }

// ModuleAt returns the module in a file, which is parsed only if one of its members is needed.
func ModuleAt(path string) *Symbol { return &Symbol{Kind: Module, Path: path, unread: true} }

// A File is what a language makes of a syntax tree.
type File struct {
	Path string
	// Top is the outermost scope. Exports is what an import of the file gives, which may be the same.
	Top, Exports *Symbol
	// Package is the package that the file says it is in, in a language where it does.
	Package string
	// Wildcards are the packages whose classes the file can name without importing each.
	Wildcards []string
	// Muted is above 0 while a language reads code that is allowed to fail. No uses are recorded then.
	Muted int

	uses    []*Expr
	excused map[int]bool
	// damaged is the part of the source that the grammar could not read.
	damaged string
}

// Symbol returns a symbol that the node called name declares. Its declaration ends where the node end does.
func (f *File) Symbol(kind Kind, name, end syntax.Node) *Symbol {
	return &Symbol{
		Name: name.Text(), Kind: kind, Path: f.Path, Line: name.StartLine(), EndLine: max(name.EndLine(), end.EndLine()),
	}
}

// Alias returns a symbol that stands for target, or an opaque one if target is nil.
func (f *File) Alias(name syntax.Node, target *Expr) *Symbol {
	s := f.Symbol(Opaque, name, name)
	if target != nil {
		s.Kind, s.Target = Alias, target
	}
	return s
}
