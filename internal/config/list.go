package config

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// listItems returns the items of a list, without the blank ones. It also accepts a single item, or text divided by
// commas or lines. A variable or a flag, whose node has no line, may hold a list in YAML, and must if the items are
// mappings.
func listItems(node *yaml.Node, ofMappings bool) ([]*yaml.Node, error) {
	if text := strings.TrimSpace(node.Value); node.Line == 0 && text != "" {
		parsed, ok := parseValue(text)
		switch {
		case ok && (ofMappings || text[0] == '['):
			node = parsed
		case ofMappings:
			return nil, errors.New("expected a list such as [{key: value}]")
		case text[0] == '[' && strings.Index(text, "]") == len(text)-1:
			return nil, errors.New("put each item of the list in quotes, or leave out the brackets")
		}
	}
	items := []*yaml.Node{node}
	switch {
	case node.Kind == yaml.SequenceNode:
		items = slices.Clone(node.Content)
	case node.Kind == yaml.ScalarNode && node.Tag != nullTag && !hasCustomTag(node):
		if strings.HasPrefix(strings.TrimSpace(node.Value), "-") {
			return nil, errors.New("write each item on a line of its own, after a dash and a space")
		}
		items = splitText(node)
	}
	return slices.DeleteFunc(items, isBlank), nil
}

// parseValue reads text as YAML, with nothing left over.
func parseValue(text string) (*yaml.Node, bool) {
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&document) != nil || !errors.Is(decoder.Decode(&yaml.Node{}), io.EOF) {
		return nil, false
	}
	return document.Content[0], true
}

// splitText divides text at line breaks and commas, except for commas in braces, which are part of a pattern. It
// skips comment lines, as in a pasted .gitignore.
func splitText(node *yaml.Node) (items []*yaml.Node) {
	for line := range strings.Lines(node.Value) {
		if strings.HasPrefix(strings.TrimSpace(line), "# ") {
			continue
		}
		depth := 0
		for _, text := range strings.FieldsFunc(line, func(r rune) bool {
			switch r {
			case '{':
				depth++
			case '}':
				depth--
			}
			return r == ',' && depth == 0
		}) {
			items = append(items, &yaml.Node{Kind: yaml.ScalarNode, Value: text, Line: node.Line})
		}
	}
	return items
}
