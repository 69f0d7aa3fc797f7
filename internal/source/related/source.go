package related

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
	"sotto/models"
)

const (
	// maxSourceLines is a limit beside the parser's, because a file of short lines takes many times its size in memory.
	maxSourceLines = 200_000
	// maxImports is how many of a file's imports are looked at, which is done for each use of a name.
	maxImports = 300
)

// A source is a file's lines, and what its syntax tree says of them.
type source struct {
	syntax.Symbols
	tree  *syntax.Tree
	path  string
	lang  *language
	lines []string
	size  int
	// unparsed is true of a file that has no grammar or is too costly to parse, and so only seems to define nothing.
	unparsed bool
}

// readSource returns a file of the new side, which is empty if it is gone.
func readSource(ctx context.Context, parser *syntax.Parser, files Files, path string) (*source, error) {
	content, err := files.ReadFile(ctx, path)
	switch {
	case errors.Is(err, models.ErrTooLarge):
		return &source{path: path, lang: languageOf(path), unparsed: true}, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	s := newSource(ctx, parser, path, plainText(string(content)))
	return s, ctx.Err()
}

func newSource(ctx context.Context, parser *syntax.Parser, path, text string) *source {
	s := &source{path: path, lang: languageOf(path), size: len(text), unparsed: true}
	if strings.Count(text, "\n") <= maxSourceLines {
		s.lines = strings.Split(text, "\n")
	}
	if tree, err := parse(ctx, parser, path, text); err == nil {
		s.Symbols, s.tree, s.unparsed = tree.Symbols(), tree, false
		s.Imports = s.Imports[:min(len(s.Imports), maxImports)]
	}
	return s
}

func plainText(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r", "")
}

var scriptElement = regexp.MustCompile(`(?s)<script\b(?:[^>"]|"[^"]*")*>(.*?)</script>`)

func isComponent(file string) bool { return oneOf(path.Ext(file), ".vue", ".svelte") }

// parse returns the tree of a file. Of a Vue or Svelte component it parses only the scripts, on their own lines.
func parse(ctx context.Context, parser *syntax.Parser, file, text string) (*syntax.Tree, error) {
	if strings.Count(text, "\n") > maxSourceLines {
		return nil, syntax.ErrTooLarge
	}
	if !isComponent(file) {
		return parser.Parse(ctx, file, []byte(text))
	}
	var scripts []byte
	end := 0
	for _, m := range scriptElement.FindAllStringSubmatchIndex(text, -1) {
		scripts = append(scripts, strings.Repeat("\n", strings.Count(text[end:m[2]], "\n"))+text[m[2]:m[3]]...)
		end = m[3]
	}
	return parser.Parse(ctx, file+".ts", scripts)
}

// textOf returns a range of the file's lines.
func (s *source) textOf(l syntax.Lines) []string {
	last := min(l.Last, len(s.lines))
	return s.lines[min(l.First-1, last):last]
}

// line returns one of the file's lines, or "" if there is none with that number.
func (s *source) line(number int) string {
	if number < 1 || number > len(s.lines) {
		return ""
	}
	return s.lines[number-1]
}

// functionAt returns the innermost function with a name around a line, or the zero Function.
func (s *source) functionAt(line int) (found syntax.Function) {
	for _, f := range s.Functions {
		if f.Holds(line) && f.Name != "" {
			found = f
		}
	}
	return found
}

// walk visits the named nodes that overlap some lines, as syntax.Node.Walk does.
func (s *source) walk(l syntax.Lines, visit func(syntax.Node) bool) {
	if s.tree != nil {
		s.tree.Root.Walk(func(n syntax.Node) bool { return n.EndLine() >= l.First && n.StartLine() <= l.Last && visit(n) })
	}
}

// sameUnit reports whether two sources are one file, or a C file and its header.
func (s *source) sameUnit(other *source) bool {
	return s.path == other.path || s.lang.name == "c" && stemOf(s.path) == stemOf(other.path)
}

// samePackage reports whether two sources see each other's names without an import.
func (s *source) samePackage(other *source) bool {
	return s.path == other.path || s.lang.packaged && path.Dir(s.path) == path.Dir(other.path)
}

// imports reports whether one import names a module, and has the other words too.
func (s *source) imports(module string, others ...string) bool {
	return slices.ContainsFunc(s.Imports, func(text string) bool {
		switch from := max(0, strings.IndexAny(text, `"'`)); s.lang.name {
		case "go": // One declaration lists many packages.
			return anyLineHas(strings.Split(text, "\n"), append(others, module)...)
		case "script": // A function is often named like a module, which need not be the one that it is imported from.
			return indexWord(text[from:], module) >= 0 && anyLineHas([]string{text[:from]}, others...)
		default:
			return anyLineHas([]string{text}, append(others, module)...)
		}
	})
}

// mentions reports whether the code has a name.
func (s *source) mentions(name string) bool { return len(s.Names[name]) > 0 }

// mentionsTogether reports whether one line of code has both names, as the declaration of a variable has its type.
func (s *source) mentionsTogether(a, b string) bool {
	return slices.ContainsFunc(s.Names[a], func(line int) bool {
		_, found := slices.BinarySearch(s.Names[b], line)
		return found
	})
}
