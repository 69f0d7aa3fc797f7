package guard

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"regexp"
	"strings"
)

var (
	goTestName = regexp.MustCompile(`^(Test|Fuzz|Benchmark)($|\P{Ll})`)
	goTestType = regexp.MustCompile(`^\*?\w+\.(T|B|F|TB)$`)
	goFailure  = regexp.MustCompile(`^(Error|Fatal)f?$|^Fail(Now)?$`)
	goSkip     = regexp.MustCompile(`^Skip(f|Now)?$`)
	goLibrary  = regexp.MustCompile(`^(assert|require|expect|is|qt)\.|^(\w+\.)?(Expect|Eventually|So)$|` +
		`^panic$|^log\.Fatal`)
	goSuite = regexp.MustCompile(`^(Assert|Require|Equal|Not|No[A-Z]|Nil|True|False|Len|Empty|Contains|Error|` +
		`Greater|Less|Zero|Panics|Elements)`)
	goDead = regexp.MustCompile(`^(false|!true)($| &&)|&& false$`)
)

// A goReader fills an outline from a syntax tree.
type goReader struct {
	outline
	base token.Pos
	// testParams holds the names of parameters such as t, and suites those of receivers.
	testParams, suites map[string]bool
}

func readGo(source string) outline {
	source = strings.ReplaceAll(source, "\r\n", "\n") // The parser does not count them in the length of a comment.
	files := token.NewFileSet()
	base := token.Pos(files.Base())
	file, err := parser.ParseFile(files, "", source, parser.ParseComments|parser.SkipObjectResolution)
	r := &goReader{
		outline: outline{text: source, broken: err != nil, defined: map[string]int{}},
		base:    base, testParams: map[string]bool{}, suites: map[string]bool{},
	}
	text := []byte(source)
	for _, group := range file.Comments {
		for _, c := range group.List {
			blank(text, r.span(c))
			if c.Pos() < file.Package && (constraint.IsGoBuild(c.Text) || constraint.IsPlusBuild(c.Text)) {
				r.constraint += c.Text
			}
		}
	}
	r.text = string(text)
	ast.PreorderStack(file, nil, r.visit)
	for _, example := range doc.Examples(file) {
		if example.Output != "" || example.EmptyOutput {
			r.tests = append(r.tests, test{span: r.span(example.Code), name: "Example" + example.Name, exempt: true})
		}
	}
	return r.outline
}

// span returns a node's span, cut to the text: the nodes of a broken file may lie outside it.
func (r *goReader) span(n ast.Node) span {
	start := min(max(0, int(n.Pos()-r.base)), len(r.text))
	return span{start, min(max(start, int(n.End()-r.base)), len(r.text))}
}

func (r *goReader) visit(node ast.Node, stack []ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncDecl:
		r.declare(n)
	case *ast.Field:
		for _, name := range n.Names {
			r.testParams[name.Name] = r.testParams[name.Name] || goTestType.MatchString(types.ExprString(n.Type))
		}
	case *ast.BlockStmt:
		b := block{span: r.span(n)}
		switch parent := stack[len(stack)-1].(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			b.function = true
		case *ast.IfStmt:
			b.dead = parent.Body == n && goDead.MatchString(types.ExprString(parent.Cond))
		}
		r.blocks = append(r.blocks, b)
	case *ast.CaseClause, *ast.CommClause:
		r.blocks = append(r.blocks, block{span: r.span(n)})
	case *ast.ReturnStmt:
		r.returns = append(r.returns, r.span(n))
	case *ast.CallExpr:
		r.call(n, stack)
	}
	return true
}

func (r *goReader) declare(f *ast.FuncDecl) {
	name := f.Name.Name
	if name == "TestMain" && f.Type.Params.NumFields() == 1 &&
		strings.HasSuffix(types.ExprString(f.Type.Params.List[0].Type), ".M") {
		r.main = r.compact(r.span(f))
		return
	}
	if !goTestName.MatchString(name) {
		return
	}
	exempt := !strings.HasPrefix(name, "Test")
	if f.Recv.NumFields() == 1 {
		for _, receiver := range f.Recv.List[0].Names {
			r.suites[receiver.Name] = true
		}
		name = strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + name
	}
	r.defined[name]++
	r.tests = append(r.tests, test{span: r.span(f), name: name, exempt: exempt})
}

func (r *goReader) call(call *ast.CallExpr, stack []ast.Node) {
	callee := types.ExprString(call.Fun)
	owner, rest, _ := strings.Cut(callee, ".")
	method := callee[strings.LastIndex(callee, ".")+1:]
	onTest := r.testParams[owner] || r.suites[owner]
	switch {
	case onTest && goSkip.MatchString(method), callee == "os.Exit", callee == "syscall.Exit", callee == "runtime.Goexit":
		r.skips = append(r.skips, r.span(call))
	case onTest && goFailure.MatchString(method):
		// The condition is what such a call asserts.
		s := r.span(call)
		if parent, ok := stack[max(0, len(stack)-3)].(*ast.IfStmt); ok {
			s.start = r.span(parent).start
		}
		r.asserts = append(r.asserts, s)
	case goLibrary.MatchString(callee), r.suites[owner] && goSuite.MatchString(rest), r.delegates(call, stack):
		r.asserts = append(r.asserts, r.span(call))
	}
}

// delegates reports whether a call hands the test to a helper that may assert.
// One whose result is kept only sets something up.
func (r *goReader) delegates(call *ast.CallExpr, stack []ast.Node) bool {
	if _, alone := stack[len(stack)-1].(*ast.ExprStmt); !alone {
		return false
	}
	for _, arg := range call.Args {
		if r.testParams[types.ExprString(arg)] {
			return true
		}
	}
	if len(call.Args) != 2 || !strings.HasSuffix(types.ExprString(call.Fun), ".Run") {
		return false
	}
	_, inline := call.Args[1].(*ast.FuncLit)
	return !inline
}

// buildsEverywhere reports whether go takes a file of this name on any system.
func buildsEverywhere(base string) bool {
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	ok, err := nowhere.MatchFile("", base)
	return ok && err == nil
}
