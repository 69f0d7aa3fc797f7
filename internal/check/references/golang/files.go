package golang

import (
	"go/ast"
	"go/parser"
	"go/token"

	"sotto/internal/check/references/snapshot"
)

// maxNesting is the deepest syntax tree that is given to the type checker.
const maxNesting = 1000

// A file is a Go file that parses.
type file struct {
	path   string
	syntax *ast.File
}

// parsed holds the files that have been parsed. The sides share those that did not change.
type parsed struct {
	positions *token.FileSet
	byPath    map[parseKey]*file
	// bytes counts the source that has been parsed.
	bytes int
}

type parseKey struct {
	path        string
	old, bodies bool
}

// get returns a file, with or without the bodies of its functions, or nil if it does not parse.
func (files *parsed) get(side *snapshot.Side, name string, bodies bool) *file {
	p := side.Pair()
	key := parseKey{name, side == p.Old && p.Changed(name), bodies}
	if f, ok := files.byPath[key]; ok {
		return f
	}
	files.byPath[key] = nil
	text := side.Read(name)
	if text == nil {
		return nil
	}
	files.bytes += len(text)
	syntax, err := parser.ParseFile(files.positions, name, text, parser.SkipObjectResolution)
	if err != nil {
		if !key.old {
			p.Skipped[name] = "it does not parse"
		}
		return nil
	}
	for _, d := range syntax.Decls {
		if function, ok := d.(*ast.FuncDecl); ok && !bodies {
			function.Body = nil
		}
	}
	if isTooDeep(syntax) {
		p.Skipped[name] = "it is nested too deeply"
		return nil
	}
	f := &file{name, syntax}
	if files.byPath[key] = f; bodies {
		delete(files.byPath, key) // A body is checked once, and is most of a file's memory.
	}
	return f
}

func isTooDeep(syntax *ast.File) (deep bool) {
	ast.PreorderStack(syntax, nil, func(_ ast.Node, stack []ast.Node) bool {
		deep = deep || len(stack) > maxNesting
		return !deep
	})
	return deep
}

// line ignores //line comments, which name places in other files.
func (files *parsed) line(at token.Pos) int { return files.positions.PositionFor(at, false).Line }
