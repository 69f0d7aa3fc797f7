package golang

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io"
	"path"
	"slices"
	"strings"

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
		p.Skipped[name] = "it does not parse"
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

// A platform chooses among a package's files, as GOOS, GOARCH and -tags do.
type platform struct{ system, processor, tags string }

// platformFor returns a platform on which a file is built, and false if it finds none.
func platformFor(side *snapshot.Side, name string) (platform, bool) {
	for _, tags := range []string{"", customTags(side.Read(name))} {
		for _, p := range []platform{
			{"linux", "amd64", tags},
			{"windows", "amd64", tags},
			{"darwin", "arm64", tags},
			{"freebsd", "amd64", tags},
			{"linux", "arm64", tags},
			{"js", "wasm", tags},
		} {
			if p.builds(side, name) {
				return p, true
			}
		}
	}
	return platform{}, false
}

func (p platform) builds(side *snapshot.Side, name string) bool {
	context := build.Context{
		GOOS: p.system, GOARCH: p.processor, BuildTags: strings.Fields(p.tags), CgoEnabled: true, Compiler: "gc",
		ReleaseTags: build.Default.ReleaseTags, JoinPath: path.Join,
		OpenFile: func(name string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(side.Read(name))), nil },
	}
	ok, err := context.MatchFile(path.Dir(name), path.Base(name))
	return ok && err == nil
}

// customTags returns the tags that a file's //go:build line asks for, if it asks for nothing else. The tag "ignore"
// marks a program that is no part of its folder's package.
func customTags(text []byte) string {
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		expression, err := constraint.Parse(strings.TrimSpace(line))
		if err != nil {
			continue
		}
		var tags []string
		if expression.Eval(func(tag string) bool { tags = append(tags, tag); return true }) &&
			!slices.Contains(tags, "ignore") {
			return strings.Join(tags, " ")
		}
	}
	return ""
}
