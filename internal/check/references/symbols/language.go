package symbols

import (
	"regexp"

	"sotto/internal/source/syntax"
)

// A Language is what this package needs to know of one.
type Language struct {
	// Extensions are those of its files, without dots.
	Extensions []string
	// Imports reports whether a file of another kind can be imported, as a style sheet can. It may be nil.
	Imports func(path string) bool
	// Source returns the code within a file, and a name whose extension chooses its grammar. It may be nil.
	Source func(path string, text []byte) (grammarOf string, code []byte)
	// Read fills in a file from its syntax tree.
	Read func(f *File, root syntax.Node)
	// Rules returns the rules for one side of a change.
	Rules func(r *Resolver) Rules
	// FilesOnly is true if only imports are followed, so that nothing breaks unless a file is deleted or moved.
	FilesOnly bool
	// ImportsByName is true if an import names a declaration, and not the file that has it.
	ImportsByName bool
	// Constructor is the key of the member that a call of a class runs.
	Constructor string
	// Overloads is true if a class's methods add to the inherited ones of the same name, and do not hide them.
	Overloads bool
	// Namespaces is true if a function can have the name of a module or a class in the same scope.
	Namespaces bool
	// ModuleWords returns the words by which other files name the module in a file. The first is in every import.
	ModuleWords func(path string) []string
	// Supplies returns a pattern for a line that may provide a member of owner from outside its declaration, or nil.
	// The owner is a Block for a bare name. The word for its module and the name are quoted for use in a pattern.
	Supplies func(owner Kind, module, name string) *regexp.Regexp
}

// Rules find what no file declares.
type Rules interface {
	// Import finds the module that a file names.
	Import(from, specifier string) Answer
	// Child finds a member that a module has by the layout of files, such as a package's submodule.
	Child(module *Symbol, name string) Answer
	// Global finds a bare name that no scope of a file has.
	Global(from *File, name string) Answer
}

// An Answer is what Rules found. The zero Answer says that the name is unknown, and may well exist.
type Answer struct {
	Symbol *Symbol
	// Missing is true if the name is not where it would be. That alone shows a break only if it was there before.
	Missing bool
	// Doubtful is true if Symbol is only the likeliest one, or if something that is not in the repository could
	// supply the missing name.
	Doubtful bool
}

// Found returns the Answer for a symbol.
func Found(symbol *Symbol) Answer { return Answer{Symbol: symbol} }

// Absent is the Answer for a name that is missing unless something outside the repository supplies it.
func Absent() Answer { return Answer{Missing: true, Doubtful: true} }
