package promises

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

// A program is sotto's own source, with its types.
type program struct {
	positions *token.FileSet
	info      *types.Info
	// packages and files are by import path.
	packages map[string]*types.Package
	files    map[string][]*ast.File
	// examples has the path of the example_test.go of each importable package.
	examples map[string]string
	compiled types.Importer
}

func newProgram(exports map[string]string) *program {
	p := &program{
		positions: token.NewFileSet(), packages: map[string]*types.Package{}, files: map[string][]*ast.File{},
		examples: map[string]string{},
		info:     &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}},
	}
	p.compiled = importer.ForCompiler(p.positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})
	return p
}

func loadProgram(t *testing.T) *program {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-export",
		"-json=ImportPath,Dir,GoFiles,XTestGoFiles,Export", "sotto/cmd/sotto", "sotto/internal/testbed/fakemodel")
	list.Stderr = t.Output()
	out, err := list.Output()
	expect.NoError(t, err)
	exports := map[string]string{}
	p := newProgram(exports)
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); { // A package follows those that it imports.
		var listed struct {
			ImportPath, Dir, Export string
			GoFiles, XTestGoFiles   []string
		}
		expect.NoError(t, decoder.Decode(&listed))
		if exports[listed.ImportPath] = listed.Export; !strings.HasPrefix(listed.ImportPath, "sotto/") ||
			strings.Contains(listed.ImportPath, "/testbed/") {
			continue
		}
		sources := map[string][]byte{}
		for _, name := range listed.GoFiles {
			sources[listed.ImportPath+"/"+name] = read(t, filepath.Join(listed.Dir, name))
		}
		p.add(t, listed.ImportPath, sources)
		if !isInternal(p.packages[listed.ImportPath]) && slices.Contains(listed.XTestGoFiles, "example_test.go") {
			p.examples[listed.ImportPath] = filepath.Join(listed.Dir, "example_test.go")
		}
	}
	return p
}

func (p *program) add(t *testing.T, path string, sources map[string][]byte) {
	for name, text := range sources {
		file, err := parser.ParseFile(p.positions, name, text, parser.SkipObjectResolution)
		expect.NoError(t, err)
		p.files[path] = append(p.files[path], file)
	}
	pkg, err := (&types.Config{Importer: p}).Check(path, p.positions, p.files[path], p.info)
	expect.NoError(t, err)
	p.packages[path] = pkg
}

// Import makes a program a types.Importer.
func (p *program) Import(path string) (*types.Package, error) {
	if pkg, ok := p.packages[path]; ok {
		return pkg, nil
	}
	return p.compiled.Import(path)
}

// declared returns the type of what find finds.
func (p *program) declared(t *testing.T, place string) types.Type { return p.find(t, place).Type() }

// find returns what "PACKAGE NAME" or "PACKAGE FUNCTION NAME" declares. The package is only a hint, so that it can
// move: just the end of its path counts, and a name that only one package has is found wherever it is.
func (p *program) find(t *testing.T, place string) types.Object {
	words := strings.Fields(place)
	var hinted, others []types.Object
	for _, pkg := range p.packages {
		switch object := p.lookUp(pkg, words[1:]); {
		case object == nil:
		case pkg.Name() == filepath.Base(words[0]):
			hinted = append(hinted, object)
		default:
			others = append(others, object)
		}
	}
	if len(hinted) == 0 {
		hinted = others
	}
	if len(hinted) != 1 {
		t.Fatalf("%d declarations fit %q; if it was renamed, correct this test's table", len(hinted), place)
	}
	return hinted[0]
}

// lookUp returns the package's declaration of a name, or the first in a function if two names are given, or nil.
func (p *program) lookUp(pkg *types.Package, names []string) types.Object {
	if len(names) == 1 {
		return pkg.Scope().Lookup(names[0])
	}
	for function := range nodes[*ast.FuncDecl](p.files[pkg.Path()]...) {
		for id := range nodes[*ast.Ident](function) {
			if function.Name.Name == names[0] && id.Name == names[1] && p.info.Defs[id] != nil {
				return p.info.Defs[id]
			}
		}
	}
	return nil
}

// text returns the value of an expression that is a constant string, or "".
func (p *program) text(e ast.Expr) string {
	if value := p.info.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	return ""
}

// constants returns those that a package declares.
func constants(pkg *types.Package) (found []*types.Const) {
	for _, name := range pkg.Scope().Names() {
		if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok {
			found = append(found, c)
		}
	}
	return found
}

// nodes yields each node of one kind in some trees.
func nodes[N, Root ast.Node](roots ...Root) func(func(N) bool) {
	return func(yield func(N) bool) {
		for _, root := range roots {
			for node := range ast.Preorder(root) {
				if n, ok := node.(N); ok && !yield(n) {
					return
				}
			}
		}
	}
}

func isInternal(pkg *types.Package) bool { return strings.Contains(pkg.Path()+"/", "/internal/") }
