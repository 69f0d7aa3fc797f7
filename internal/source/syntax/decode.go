package syntax

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sync"
)

// A record is one node, as grammars/parse.c writes it. Records are in source order, each before its children.
type record struct {
	start, end, parent uint32
	// after is the index that follows the node's last descendant.
	after        uint32
	kind         uint16
	field, flags uint8
}

const recordBytes = 20

const (
	flagNamed = 1 << iota
	flagExtra
	flagError
	flagHasError
)

// names holds a grammar's kinds of node and its fields, by their numbers.
type names struct {
	once          sync.Once
	kinds, fields []string
}

var errDamaged = errors.New("the grammar returned a damaged tree")

// decode copies a tree out of a module's memory, from the three lists at an address. The parser is C code that has read
// untrusted text, so all that a [Node] relies on is checked here.
func decode(memory []byte, address uint32, n *names, tree *Tree) error {
	const listBytes, pointerBytes = 8, 4
	n.once.Do(func() {
		n.kinds = decodeStrings(memory, list(memory, address+listBytes, pointerBytes))
		// Fields are numbered from 1.
		n.fields = append([]string{""}, decodeStrings(memory, list(memory, address+2*listBytes, pointerBytes))...)
	})
	tree.names = n
	tree.nodes = decodeNodes(list(memory, address, recordBytes))
	if len(tree.nodes) == 0 || int(tree.nodes[0].after) != len(tree.nodes) {
		return errDamaged
	}
	depths := make([]uint16, len(tree.nodes))
	for i, r := range tree.nodes {
		if r.start > r.end || int(r.end) > len(tree.Source) || int(r.field) >= len(n.fields) ||
			int(r.after) <= i || int(r.after) > len(tree.nodes) || int(r.parent) >= max(i, 1) {
			return errDamaged
		}
		if depths[i] = depths[r.parent] + 1; depths[i] > MaxDepth {
			return ErrTooDeep
		}
	}
	return nil
}

// list returns the items of the list at an address, or nil if it is not within memory.
func list(memory []byte, address uint32, itemBytes uint64) []byte {
	if uint64(address)+8 > uint64(len(memory)) {
		return nil
	}
	count, start := binary.LittleEndian.Uint32(memory[address:]), binary.LittleEndian.Uint32(memory[address+4:])
	if end := uint64(start) + uint64(count)*itemBytes; end <= uint64(len(memory)) {
		return memory[start:end]
	}
	return nil
}

func decodeNodes(data []byte) []record {
	nodes := make([]record, len(data)/recordBytes)
	order := binary.LittleEndian
	for i := range nodes {
		b := data[i*recordBytes:]
		nodes[i] = record{
			start: order.Uint32(b), end: order.Uint32(b[4:]), parent: order.Uint32(b[8:]), after: order.Uint32(b[12:]),
			kind: order.Uint16(b[16:]), field: b[18], flags: b[19],
		}
	}
	return nodes
}

// decodeStrings returns the C strings to which an array of pointers leads.
func decodeStrings(memory, pointers []byte) []string {
	var texts []string
	for ; len(pointers) > 0; pointers = pointers[4:] {
		start := min(uint64(binary.LittleEndian.Uint32(pointers)), uint64(len(memory)))
		text, _, _ := bytes.Cut(memory[start:], []byte{0})
		texts = append(texts, string(text))
	}
	return texts
}
