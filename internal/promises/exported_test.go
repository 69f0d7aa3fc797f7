package promises

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"slices"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

// exported lists what an outside Go program can use.
func (p *program) exported(*testing.T) (lines []string) {
	for _, pkg := range p.packages {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() && !isInternal(pkg) {
				for _, line := range describe(object) {
					lines = append(lines, pkg.Path()+"."+name+line)
				}
			}
		}
	}
	return lines
}

// exampleCode names all that the examples of the importable packages use, which the docs send users to read.
func (p *program) exampleCode(t *testing.T) code {
	used := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	for path, file := range p.examples {
		example, err := parser.ParseFile(p.positions, file, nil, parser.SkipObjectResolution)
		expect.NoError(t, err)
		_, err = (&types.Config{Importer: p}).Check(path+"_test", p.positions, []*ast.File{example}, used)
		expect.NoError(t, err)
	}
	isUsed := map[types.Object]bool{}
	for _, object := range used.Uses {
		isUsed[object] = true
	}
	var names []string
	for _, pkg := range p.packages {
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			if isUsed[object] {
				names = append(names, pkg.Name()+"."+name)
			}
			if _, isType := object.(*types.TypeName); !isType || isInternal(pkg) {
				continue
			}
			for _, line := range members(object.Type()) {
				member, _, _ := strings.Cut(line[1:], " ")
				if found, _, _ := types.LookupFieldOrMethod(object.Type(), true, pkg, member); isUsed[found] {
					names = append(names, pkg.Name()+"."+name+"."+member)
				}
			}
		}
	}
	return code(strings.Join(names, "\n"))
}

func describe(object types.Object) []string {
	switch o := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf(" const %s = %s", spell(o.Type()), o.Val().ExactString())}
	case *types.Var:
		return []string{" var " + spell(o.Type())}
	case *types.TypeName:
		lines := members(o.Type())
		if _, isStruct := o.Type().Underlying().(*types.Struct); o.IsAlias() {
			return append(lines, " = "+spell(types.Unalias(o.Type())))
		} else if isStruct {
			return append(lines, " type struct")
		}
		return append(lines, " type "+spell(o.Type().Underlying()))
	default:
		return []string{" " + spell(o.Type())}
	}
}

// members lists a type's fields and methods, with those that it embeds.
func members(t types.Type) (lines []string) {
	if types.IsInterface(t) {
		return nil
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, "."+field.Name()+" field "+spell(field.Type()))
			}
			if field.Embedded() {
				lines = append(lines, members(pointee(field.Type()))...)
			}
		}
	}
	// A method of the value is also one of the pointer, so moving it to the pointer loses a line.
	for receiver, of := range map[string]types.Type{"method": t, "pointer method": types.NewPointer(t)} {
		for method := range types.NewMethodSet(of).Methods() {
			if method.Obj().Exported() {
				lines = append(lines, "."+method.Obj().Name()+" "+receiver+" "+spell(method.Obj().Type()))
			}
		}
	}
	return lines
}

func pointee(t types.Type) types.Type {
	if pointer, ok := t.(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// spell writes a type without the names of parameters. An interface is one line, so a new method changes it.
func spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Signature:
		var constraints []string
		for parameter := range t.TypeParams().TypeParams() {
			constraints = append(constraints, "["+spell(parameter.Constraint())+"]")
		}
		return "func" + strings.Join(constraints, "") + tuple(t.Params(), t.Variadic()) + " " + tuple(t.Results(), false)
	case *types.Interface:
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(spell(method.Type()), "func"))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	default:
		return types.TypeString(t, (*types.Package).Name)
	}
}

func tuple(t *types.Tuple, variadic bool) string {
	var parts []string
	for v := range t.Variables() {
		parts = append(parts, spell(v.Type()))
	}
	if last := len(parts) - 1; variadic {
		parts[last] = "..." + strings.TrimPrefix(parts[last], "[]")
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func TestWhichChangesBreakAPromise(t *testing.T) {
	const original = `package lib
		const Limit = 1
		type Asker interface{ Ask(question string) }
		type inner struct{ Promoted int }
		type Client struct{ inner; Name string ` + "`json:\"name\"`" + `; hidden int }
		func (c Client) Close() {}
		func New(names []string) (c Client) { return }`
	list := func(source string) []string {
		p := newProgram(nil)
		p.add(t, "sotto/lib", map[string][]byte{"lib.go": []byte(source)})
		return slices.Concat(p.exported(t), walk{tag: "json"}.fields("client", p.declared(t, "lib Client")))
	}
	for change, breaks := range map[string]bool{
		"Limit = 1>Limit = 2": true, "Limit>Most": true, "(question string)>(question string); More()": true,
		"Promoted int>Promoted int64": true, "Name string>Name []byte": true, "(c Client) Close>(c *Client) Close": true,
		"names []string>names ...string": true, `"name">"title"`: true, `"name">"name,omitempty"`: true,
		"question>q": false, "hidden int>Added int": false, "(c Client) {>Client { panic(0) }; func Other() {": false,
	} {
		from, to, _ := strings.Cut(change, ">")
		gone := without(list(original), list(strings.Replace(original, from, to, 1)))
		expect.Equal(t, change+" breaks a promise", len(gone) > 0, breaks)
	}
}
