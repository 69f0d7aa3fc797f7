package secret

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
)

// names gives each value a mask that is made from a path and a count, and from nothing of the value.
// Counting by file keeps a file's masks, and so its cached answers, the same when another file changes.
type names struct {
	mu sync.Mutex
	// inFile holds masks by path and value. One is never changed or given again, so Unmask cannot confuse two.
	inFile map[[2]string]string
	count  map[string]int
	// learned holds the mask that a learned value has wherever it has no other.
	learned map[string]string
}

// of returns a value's mask in a file.
func (n *names) of(path, value string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if mask, ok := n.inFile[[2]string{path, value}]; ok {
		return mask
	} else if mask, ok := n.learned[value]; ok {
		return mask
	}
	if n.inFile == nil {
		n.inFile, n.count, n.learned = map[[2]string]string{}, map[string]int{}, map[string]string{}
	}
	n.count[path]++
	mask := fmt.Sprintf("%s%.4x", maskPrefix, sha256.Sum256(fmt.Appendf(nil, "%s %d", path, n.count[path])))
	n.inFile[[2]string{path, strings.Clone(value)}] = mask
	return mask
}

// learn makes a value's mask in one file its mask in the others.
func (n *names) learn(path, value string) {
	mask := n.of(path, value)
	n.mu.Lock()
	defer n.mu.Unlock()
	if _, ok := n.learned[value]; !ok {
		n.learned[strings.Clone(value)] = mask
	}
}

// A namer returns the mask for a value.
type namer func(value string) string

// namer returns the namer for a file. With no path, values that were not learned are counted afresh,
// since the order in which such texts are masked differs from run to run.
func (m *Masker) namer(path string) namer {
	if path != "" {
		return func(value string) string { return m.names.of(path, value) }
	}
	var local names
	return func(value string) string {
		m.names.mu.Lock()
		defer m.names.mu.Unlock()
		if mask, ok := m.names.learned[value]; ok {
			return mask
		}
		return local.of("\x00", value) // No file has this path.
	}
}
