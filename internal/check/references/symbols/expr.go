package symbols

import "sotto/internal/source/syntax"

type operation int

const (
	opSymbol operation = iota
	opInstance
	opLoose
	opImport
	opLookup
	opMember
	opCall
)

// An Expr is an expression that can be followed to a definition. A nil Expr is one that cannot, and so is any
// expression that is built on it.
type Expr struct {
	// Name is the name that the source gives, or the text of an import.
	Name string
	// Key is what is looked for among members. If OrKey is set, a member under either will do.
	Key, OrKey string
	// RarelyInherited is true of a bare name that is looked for further out even if a base is unknown.
	RarelyInherited bool

	op   operation
	of   *Expr
	file *File
	line int
	// symbol is the value of an opSymbol, and the scope of an opLookup.
	symbol *Symbol
	call   Call
}

// Is returns an expression that stands for a symbol.
func Is(symbol *Symbol) *Expr { return &Expr{op: opSymbol, symbol: symbol, Name: symbol.Name} }

// MemberOf returns an expression that stands for a member of a symbol.
func MemberOf(owner *Symbol, name string) *Expr {
	return &Expr{op: opMember, of: Is(owner), Name: name, Key: name}
}

// Instance returns an expression that stands for some value of a class.
func Instance(class *Expr) *Expr {
	if class == nil {
		return nil
	}
	return &Expr{op: opInstance, of: class}
}

// Loosely returns an expression that most likely stands for e. What is built on it counts as broken only if it
// worked before the change.
func Loosely(e *Expr) *Expr {
	if e == nil {
		return nil
	}
	return &Expr{op: opLoose, of: e, Name: e.Name, line: e.line}
}

// Import records the use of a module, which the language's rules find by its specifier.
func (f *File) Import(specifier string, at syntax.Node) *Expr {
	return f.use(&Expr{op: opImport, Name: specifier, Key: specifier, line: at.StartLine()})
}

// Lookup records the use of a bare name in a scope.
func (f *File) Lookup(scope *Symbol, name syntax.Node) *Expr {
	text := name.Text()
	return f.use(&Expr{op: opLookup, symbol: scope, Name: text, Key: text, line: name.StartLine()})
}

// Member records the use of a member.
func (f *File) Member(of *Expr, name syntax.Node) *Expr { return f.MemberNamed(of, name.Text(), name) }

// MemberNamed is Member for a name that the source does not spell out as a node of its own.
func (f *File) MemberNamed(of *Expr, name string, at syntax.Node) *Expr {
	if of == nil {
		return nil
	}
	return f.use(&Expr{op: opMember, of: of, Name: name, Key: name, line: at.StartLine()})
}

// Call records a call of a function, or of a class's constructor. The node at starts the arguments.
func (f *File) Call(callee *Expr, call Call, at syntax.Node) *Expr {
	if callee == nil {
		return nil
	}
	return f.use(&Expr{op: opCall, of: callee, Name: callee.Name, call: call, line: at.StartLine()})
}

// Keyed sets the key of e, and returns e.
func (e *Expr) Keyed(key string) *Expr {
	if e != nil {
		e.Key = key
	}
	return e
}

// Quietly returns what build does, and records none of the uses in it.
func (f *File) Quietly(build func() *Expr) *Expr {
	f.Muted++
	defer func() { f.Muted-- }()
	return build()
}

func (f *File) use(e *Expr) *Expr {
	if e.file = f; f.Muted == 0 {
		f.uses = append(f.uses, e)
	}
	return e
}

// builtOn reports whether other is e, or a part of it.
func (e *Expr) builtOn(other *Expr) bool {
	for ; e != nil; e = e.of {
		if e == other {
			return true
		}
	}
	return false
}

// String returns the names along e.
func (e *Expr) String() string {
	if e == nil {
		return ""
	}
	return e.of.String() + "." + e.Name
}
