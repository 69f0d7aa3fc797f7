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
	compiled types.Importer
}

func newProgram(exports map[string]string) *program {
	p := &program{
		positions: token.NewFileSet(), packages: map[string]*types.Package{}, files: map[string][]*ast.File{},
		info: &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}},
	}
	p.compiled = importer.ForCompiler(p.positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	return p
}

func loadProgram(t *testing.T) *program {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-export", "-json=ImportPath,Dir,GoFiles,Export", "sotto/internal/cli")
	list.Stderr = t.Output()
	out, err := list.Output()
	expect.NoError(t, err)
	exports := map[string]string{}
	p := newProgram(exports)
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); { // A package follows those that it imports.
		var listed struct {
			ImportPath, Dir, Export string
			GoFiles                 []string
		}
		expect.NoError(t, decoder.Decode(&listed))
		if exports[listed.ImportPath] = listed.Export; !strings.HasPrefix(listed.ImportPath, "sotto/") {
			continue
		}
		sources := map[string][]byte{}
		for _, name := range listed.GoFiles {
			sources[listed.ImportPath+"/"+name] = read(t, filepath.Join(listed.Dir, name))
		}
		p.add(t, listed.ImportPath, sources)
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

// declared returns the type of "PACKAGE NAME", or of "PACKAGE FUNCTION NAME", for a package named from the module's root.
func (p *program) declared(t *testing.T, place string) types.Type {
	words := strings.Fields(place)
	path, name := "sotto/"+words[0], words[len(words)-1]
	if pkg := p.packages[path]; pkg != nil && len(words) == 2 && pkg.Scope().Lookup(name) != nil {
		return pkg.Scope().Lookup(name).Type()
	}
	for function := range nodes[*ast.FuncDecl](p.files[path]...) {
		for id := range nodes[*ast.Ident](function) {
			if len(words) == 3 && function.Name.Name == words[1] && id.Name == name && p.info.Defs[id] != nil {
				return p.info.Defs[id].Type()
			}
		}
	}
	t.Errorf("%q is not declared; if it has moved, correct this test's table", place)
	return types.Typ[types.Invalid]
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
