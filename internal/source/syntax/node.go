package syntax

import "iter"

// A Node is a part of a tree. Nodes can be compared with ==, and used as keys of a map.
//
// The zero Node stands for one that is absent. All of its methods return zero values, so calls can be chained, as in
// n.Field("function").Field("name").Text().
type Node struct {
	tree  *Tree
	index uint32
}

func (n Node) record() record {
	if n.tree == nil {
		return record{}
	}
	return n.tree.nodes[n.index]
}

// IsZero reports whether the node is absent.
func (n Node) IsZero() bool { return n.tree == nil }

// Kind returns the grammar's name for the node, such as "call_expression". That of a keyword or a punctuation mark is
// its text, and that of text which fits no rule is "ERROR".
func (n Node) Kind() string {
	if n.tree == nil {
		return ""
	}
	if kinds, kind := n.tree.names.kinds, int(n.record().kind); kind < len(kinds) {
		return kinds[kind]
	}
	return "ERROR"
}

// IsNamed reports whether the node is more than a keyword or a punctuation mark.
func (n Node) IsNamed() bool { return n.record().flags&flagNamed != 0 }

// IsExtra reports whether the node is one that may stand anywhere, as a comment may.
func (n Node) IsExtra() bool { return n.record().flags&flagExtra != 0 }

// IsError reports whether the node is an ERROR, or an empty token that the parser put in the place of a missing one.
func (n Node) IsError() bool { return n.record().flags&flagError != 0 }

// HasError reports whether the node is an error or holds one.
func (n Node) HasError() bool { return n.record().flags&(flagError|flagHasError) != 0 }

// Text returns the node's source.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.Source[n.StartByte():n.EndByte()]
}

// StartByte returns the offset of the node's first byte.
func (n Node) StartByte() int { return int(n.record().start) }

// EndByte returns the offset that follows the node's last byte.
func (n Node) EndByte() int { return int(n.record().end) }

// StartLine returns the line of the node's first byte. Lines count from 1.
func (n Node) StartLine() int {
	if n.tree == nil {
		return 0
	}
	return n.tree.lineOf(n.record().start)
}

// EndLine returns the line of the node's last byte. A node that ends with a line break ends on the line that it breaks.
func (n Node) EndLine() int {
	if r := n.record(); r.end > r.start {
		return n.tree.lineOf(r.end - 1)
	}
	return n.StartLine()
}

// Parent returns the zero Node for the root.
func (n Node) Parent() Node {
	if n.index == 0 {
		return Node{}
	}
	return Node{n.tree, n.record().parent}
}

// FieldName returns the name of the field of its parent that the node fills, or "".
func (n Node) FieldName() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.names.fields[n.record().field]
}

// Children returns the named children, comments included.
func (n Node) Children() []Node { return n.childrenThat(Node.IsNamed) }

// AllChildren returns the children, with keywords and punctuation.
func (n Node) AllChildren() []Node { return n.childrenThat(func(Node) bool { return true }) }

// Fields returns every child in a field.
func (n Node) Fields(name string) []Node {
	return n.childrenThat(func(child Node) bool { return child.FieldName() == name })
}

// Field returns the first child in a field, or the zero Node.
func (n Node) Field(name string) Node {
	for child := range n.children() {
		if child.FieldName() == name {
			return child
		}
	}
	return Node{}
}

// Child returns the named child at an index of [Node.Children], or the zero Node.
func (n Node) Child(index int) Node {
	for child := range n.children() {
		if !child.IsNamed() {
			continue
		}
		if index == 0 {
			return child
		}
		index--
	}
	return Node{}
}

// Walk calls visit for the node and its named descendants, in the order of the source.
// If visit returns false, the descendants of that node are skipped.
func (n Node) Walk(visit func(Node) bool) {
	for i, end := n.index, n.record().after; i < end; {
		if at := (Node{n.tree, i}); at.IsNamed() && !visit(at) {
			i = at.record().after
		} else {
			i++
		}
	}
}

// All yields the node and all its descendants in the order of the source, with keywords and punctuation.
func (n Node) All() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.index, n.record().after; i < end && yield(Node{n.tree, i}); {
			i++
		}
	}
}

// IsLeaf reports whether the node has no children of any kind.
func (n Node) IsLeaf() bool { return n.record().after == n.index+1 }

func (n Node) children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.index+1, n.record().after; i < end && yield(Node{n.tree, i}); {
			i = n.tree.nodes[i].after
		}
	}
}

func (n Node) childrenThat(keep func(Node) bool) []Node {
	var kept []Node
	for child := range n.children() {
		if keep(child) {
			kept = append(kept, child)
		}
	}
	return kept
}

// String writes the named nodes as tree-sitter does, such as (call function: (identifier) arguments: (argument_list)).
func (n Node) String() string { return string(n.appendTo(nil)) }

func (n Node) appendTo(text []byte) []byte {
	text = append(append(text, '('), n.Kind()...)
	for _, child := range n.Children() {
		if text = append(text, ' '); child.FieldName() != "" {
			text = append(text, child.FieldName()+": "...)
		}
		text = child.appendTo(text)
	}
	return append(text, ')')
}
