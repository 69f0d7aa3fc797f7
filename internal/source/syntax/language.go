package syntax

import (
	"path"
	"strings"
)

// A Language names a grammar. The kinds of a tree's nodes, and the names of their fields, are that grammar's own.
type Language string

// The languages that have a grammar. JavaScript includes JSX, and TSX is TypeScript with JSX.
const (
	Go         Language = "go"
	Python     Language = "python"
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
	TSX        Language = "tsx"
	Java       Language = "java"
	Rust       Language = "rust"
	C          Language = "c"
	CPP        Language = "cpp"
	CSharp     Language = "c_sharp"
	PHP        Language = "php"
	Ruby       Language = "ruby"
	Kotlin     Language = "kotlin"
)

// LanguageOf returns the language of a file by its name, or "" if there is no grammar for it.
// A .h file is read as C++, whose grammar accepts nearly all of C.
func LanguageOf(file string) Language {
	switch path.Base(file) {
	case "Gemfile", "Rakefile":
		return Ruby
	}
	if path.Ext(file) == ".C" {
		return CPP
	}
	switch strings.ToLower(path.Ext(file)) {
	case ".go":
		return Go
	case ".py", ".pyi", ".pyw":
		return Python
	case ".js", ".jsx", ".mjs", ".cjs":
		return JavaScript
	case ".ts", ".mts", ".cts":
		return TypeScript
	case ".tsx":
		return TSX
	case ".java":
		return Java
	case ".rs":
		return Rust
	case ".c":
		return C
	case ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".ipp", ".tpp":
		return CPP
	case ".cs":
		return CSharp
	case ".php", ".phtml":
		return PHP
	case ".rb", ".rake", ".gemspec":
		return Ruby
	case ".kt", ".kts":
		return Kotlin
	}
	return ""
}
