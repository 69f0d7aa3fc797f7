// Package tomlfile decodes a change's TOML files in bounded time.
package tomlfile

import (
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"sotto/models"
)

// MaxKeys limits the keys of a file, since the decoder's time grows with the square of their number.
// The tables of an array are decoded one by one, so only one of them counts at a time.
const MaxKeys = 5000

// Unmarshal is toml.Unmarshal, but returns models.ErrTooLarge for a file with too many keys.
func Unmarshal(content []byte, into any) error {
	if TooLarge(content) {
		return models.ErrTooLarge
	}
	return toml.Unmarshal(content, into)
}

// TooLarge reports whether a file has more than MaxKeys keys.
func TooLarge(content []byte) bool {
	var parser unstable.Parser
	inElement := map[string]int{} // the keys in the latest table of each top-level array
	array, total := "", 0         // array is "" outside those arrays
	for parser.Reset(content); parser.NextExpression(); {
		e := parser.Expression()
		if key := e.Key(); e.Kind != unstable.KeyValue && key.Next() {
			array = "[" + string(key.Node().Data)
			if e.Kind == unstable.ArrayTable && key.IsLast() {
				total -= inElement[array]
				inElement[array] = 0
			} else if _, isArray := inElement[array]; !isArray {
				array = ""
			}
		}
		keys := countKeys(e)
		inElement[array] += keys
		if total += keys; total > MaxKeys {
			return true
		}
	}
	return false
}

// countKeys counts the keys in a node. The tables in an array are decoded one by one, so only the largest counts.
func countKeys(node *unstable.Node) (n int) {
	if node.Kind == unstable.Key {
		return 1
	}
	for children := node.Children(); children.Next(); {
		if keys := countKeys(children.Node()); node.Kind == unstable.Array {
			n = max(n, keys)
		} else {
			n += keys
		}
	}
	return n
}
