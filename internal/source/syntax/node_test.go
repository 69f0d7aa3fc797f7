package syntax

import (
	"fmt"
	"testing"

	"sotto/internal/testbed/expect"
)

func texts(nodes []Node) []string {
	var all []string
	for _, n := range nodes {
		all = append(all, n.Text())
	}
	return all
}

func TestNodes(t *testing.T) {
	tree := mustParse(t, NewParser(""), "a.go", "package a\n\n// é\nfunc f(x, y int) {\n\tg(x + 1)\n}\n")
	f := tree.Root.Child(2)
	expect.Equal(t, "the function", fmt.Sprintln(f.Kind(), f.Field("name").Text(), f.StartLine(), f.EndLine()),
		"function_declaration f 4 6\n")
	expect.Equal(t, "the file's last line", tree.Root.EndLine(), 6)
	expect.Equal(t, "the comment is extra", tree.Root.Child(1).IsExtra(), true)
	expect.Equal(t, "parameters", texts(f.Field("parameters").Child(0).Fields("name")), []string{"x", "y"})

	sum := first(tree, "binary_expression")
	expect.Equal(t, "named children", texts(sum.Children()), []string{"x", "1"})
	expect.Equal(t, "all children", texts(sum.AllChildren()), []string{"x", "+", "1"})
	expect.Equal(t, "the operator", sum.Field("operator").Kind(), "+")
	expect.Equal(t, "the parent's field", sum.Parent().FieldName(), "arguments")
	expect.Equal(t, "the node at the operator", tree.NodeAt(sum.StartByte()+2, sum.StartByte()+3) == sum, true)
	expect.Equal(t, "the node at x", tree.NodeAt(sum.StartByte(), sum.StartByte()).Text(), "x")

	var names []Node
	f.Walk(func(n Node) bool {
		if n.Kind() == "identifier" {
			names = append(names, n)
		}
		return n.Kind() != "parameter_list"
	})
	expect.Equal(t, "names outside the parameters", texts(names), []string{"f", "g", "x"})

	absent := tree.Root.Parent().Field("name").Child(0).Parent()
	absent.Walk(func(Node) bool { panic("the zero Node was visited") })
	expect.Equal(t, "the zero Node", fmt.Sprint(absent.IsZero(), absent.Kind()+absent.Text()+absent.FieldName(),
		absent.StartLine(), absent.EndLine(), len(absent.Children()), absent.HasError()), "true0 0 0 false")
}

func TestErrorsAreFoundOnTheirLines(t *testing.T) {
	p := NewParser("")
	for _, c := range []struct {
		path, source string
		want         []int
	}{
		{"a.go", "package a\nfunc f() {\n\tg(1 2)\n}\nfunc h() {\n\tg(1 2)\n}\n", []int{3, 6}},
		{"A.java", "class A {\n  int a = 1\n}\n", []int{2}},
		{"a.go", "package a\nfunc f() {\n\ta() b()\n}\n", []int{3}},
	} {
		var lines []int
		for _, n := range mustParse(t, p, c.path, c.source).Errors() {
			lines = append(lines, n.StartLine())
		}
		expect.Equal(t, c.source, lines, c.want)
	}
}
