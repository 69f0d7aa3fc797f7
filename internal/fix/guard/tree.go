package guard

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
)

var (
	blockKind = regexp.MustCompile(
		`^(block|statement_block|constructor_body|switch_(case|default|block_statement_group))$`,
	)
	functionKind = regexp.MustCompile(`function|method|lambda|closure|constructor`)
)

// readTree outlines a file of any language but Go. It finds what the grammars have in common, and
// has visit add what is particular to one.
func readTree(tree *syntax.Tree, visit func(*outline, syntax.Node)) outline {
	o := outline{text: withoutComments(tree), defined: map[string]int{}}
	tree.Root.Walk(func(n syntax.Node) bool {
		switch {
		case blockKind.MatchString(n.Kind()):
			o.blocks = append(o.blocks, block{span: spanOf(n), function: functionKind.MatchString(n.Parent().Kind())})
		case is(n, "return_statement"):
			o.returns = append(o.returns, spanOf(n))
		case is(n, "if_statement", "elif_clause", "while_statement") && isFalse(n.Field("condition")):
			o.blocks = append(o.blocks, block{span: spanOf(cmp.Or(n.Field("consequence"), n.Field("body"))), dead: true})
		}
		visit(&o, n)
		return true
	})
	end := 0
	for _, n := range tree.Errors() {
		if n.StartByte() < end {
			continue
		}
		for !n.Parent().IsZero() && !blockKind.MatchString(n.Parent().Kind()) && !is(n.Parent(), "class_body") &&
			(n.Parent() != tree.Root || tree.Root.IsError()) {
			n = n.Parent()
		}
		o.unparsed, end = append(o.unparsed, o.compact(spanOf(n))), n.EndByte()
	}
	return o
}

// withoutComments returns a file with spaces in the place of its comments.
func withoutComments(tree *syntax.Tree) string {
	text := []byte(tree.Source)
	tree.Root.Walk(func(n syntax.Node) bool {
		if n.IsComment() {
			blank(text, spanOf(n))
		}
		return true
	})
	return string(text)
}

// blank replaces a span with spaces, and keeps its line breaks.
func blank(text []byte, s span) {
	for i := s.start; i < s.end; i++ {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
}

func spanOf(n syntax.Node) span { return span{n.StartByte(), n.EndByte()} }

func is(n syntax.Node, kinds ...string) bool { return slices.Contains(kinds, n.Kind()) }

// parts returns a node's named children without the comments.
func parts(n syntax.Node) []syntax.Node {
	return slices.DeleteFunc(n.Children(), syntax.Node.IsComment)
}

func firstPart(n syntax.Node) syntax.Node { return cmp.Or(parts(n)...) }

// isFalse reports whether a condition can never hold.
func isFalse(n syntax.Node) bool {
	switch operator := n.Field("operator").Kind(); {
	case is(n, "parenthesized_expression"):
		return isFalse(firstPart(n))
	case operator == "&&", operator == "and":
		return isFalse(n.Field("left")) || isFalse(n.Field("right"))
	case operator == "!", is(n, "not_operator"):
		return is(firstPart(n), "true")
	}
	return is(n, "false", "none", "null") || n.Text() == "0" || n.Text() == "false"
}

// dotted writes the last few links of a chain of names, such as "a.b().c", without arguments, layout or comments.
func dotted(n syntax.Node) string {
	const maxLinks = 12
	var links []string
	for !n.IsZero() && len(links) < maxLinks {
		switch n.Kind() {
		case "call", "call_expression":
			links, n = append(links, "()"), n.Field("function")
		case "method_invocation":
			links, n = append(links, "()", "."+n.Field("name").Text()), n.Field("object")
		case "attribute", "member_expression", "field_access", "scoped_identifier":
			name := cmp.Or(n.Field("attribute"), n.Field("property"), n.Field("field"), n.Field("name"))
			links, n = append(links, "."+name.Text()), firstPart(n)
		case "parenthesized_expression", "non_null_expression", "await_expression":
			n = firstPart(n)
		default:
			if n.IsLeaf() {
				links = append(links, n.Text())
			} else {
				links = append(links, "()")
			}
			n = syntax.Node{}
		}
	}
	slices.Reverse(links)
	return strings.TrimPrefix(strings.Join(links, ""), ".")
}

// chainOf returns the span of a node with all that is chained to it, such as the matcher that follows expect(x).
func chainOf(n syntax.Node) span {
	for n.Parent().StartByte() == n.StartByte() && is(n.Parent(), "call", "call_expression", "method_invocation",
		"attribute", "member_expression", "field_access", "non_null_expression") {
		n = n.Parent()
	}
	return spanOf(n)
}

// holdsName reports whether a name is anywhere under a node.
func holdsName(n syntax.Node, name string) bool {
	for under := range n.All() {
		if under.IsLeaf() && under.Text() == name {
			return true
		}
	}
	return false
}
