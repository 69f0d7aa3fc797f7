package lockfile

import (
	"errors"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"sotto/models"
)

// maxYAMLMarks limits the memory of a document's tree, which has at most two nodes for each mark. It is far above
// what a package manager writes in a file of the largest size that is read.
const maxYAMLMarks = 600_000

// decodeJSON matches keys by their exact case, as package managers do. With encoding/json, a decoy
// key such as "Resolved" would hide the real one.
func decodeJSON(text string, into any) error {
	return json.Unmarshal([]byte(text), into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// decodeYAML returns the top node of each document. Callers walk the nodes with yamlEntries, since the time to
// decode a mapping into a Go value grows with the square of its keys.
func decodeYAML(text string) (documents []*yaml.Node, _ error) {
	marks := 0
	for _, mark := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029", ",", "- ", "? ", "[", "{"} {
		marks += strings.Count(text, mark)
	}
	if marks > maxYAMLMarks {
		return nil, models.ErrTooLarge
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		} else if !isPlain(&document) {
			return nil, ErrSyntax
		}
		documents = append(documents, document.Content...)
	}
}

// isPlain reports whether a node is free of aliases and merges. No package manager writes them, and they
// could give an entry a value that is not in the entry.
func isPlain(node *yaml.Node) bool {
	return node.Kind != yaml.AliasNode && node.Tag != "!!merge" &&
		!slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !isPlain(child) })
}

// yamlEntries yields the keys and values of a mapping, and nothing for any other node.
func yamlEntries(node *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if !yield(node.Content[i].Value, node.Content[i+1]) {
				return
			}
		}
	}
}

// yamlField returns the last value of a key in a mapping, or an empty node.
func yamlField(node *yaml.Node, name string) *yaml.Node {
	found := new(yaml.Node)
	for key, value := range yamlEntries(node) {
		if key == name {
			found = value
		}
	}
	return found
}
