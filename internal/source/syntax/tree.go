package syntax

import (
	"slices"
	"sort"
)

// A Tree is the syntax of one file. It is plain data, and is safe for concurrent use.
type Tree struct {
	Root     Node
	Language Language
	Source   string

	nodes []record
	names *names
	// newlines holds the offset of each "\n" in Source.
	newlines []uint32
}

// newTree returns a tree that has yet to be given its nodes.
func newTree(language Language, source string) *Tree {
	t := &Tree{Language: language, Source: source}
	t.Root = Node{tree: t}
	for i := range len(source) {
		if source[i] == '\n' {
			t.newlines = append(t.newlines, uint32(i))
		}
	}
	return t
}

// Errors returns the places where the file does not fit the grammar, in order. Each is an ERROR node, a token that is
// missing, or the node from which one is missing. An error within an ERROR node is not listed again.
func (t *Tree) Errors() []Node {
	var found []Node
	for i := uint32(0); int(i) < len(t.nodes); {
		n := Node{t, i}
		if n.IsError() || n.HasError() && !slices.ContainsFunc(n.AllChildren(), Node.HasError) {
			found = append(found, n)
		} else if n.HasError() {
			i++
			continue
		}
		i = n.record().after
	}
	return found
}

// NodeAt returns the smallest named node that holds all the bytes from start up to end. That is at least the root.
func (t *Tree) NodeAt(start, end int) Node {
	// The last node to begin at or before start is that node, or is within it.
	i := sort.Search(len(t.nodes), func(i int) bool { return int(t.nodes[i].start) > start })
	n := Node{t, uint32(max(i-1, 0))}
	for n != t.Root && (!n.IsNamed() || n.EndByte() < max(end, start+1)) {
		n = n.Parent()
	}
	return n
}

// lineOf returns the line that holds the byte at an offset.
func (t *Tree) lineOf(offset uint32) int {
	before, _ := slices.BinarySearch(t.newlines, offset)
	return before + 1
}
