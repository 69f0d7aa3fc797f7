package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const nullTag = "!!null"

func scalar(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

// hasCustomTag reports whether YAML took the start of a value, such as "!keep.go", for a tag.
func hasCustomTag(node *yaml.Node) bool {
	return strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!")
}

func isBlank(node *yaml.Node) bool {
	return node.Tag == nullTag ||
		node.Kind == yaml.ScalarNode && strings.TrimSpace(node.Value) == "" && !hasCustomTag(node)
}

// A lineError is a fault at a line of a file.
type lineError struct {
	line int
	error
}

// readDocument calls visit for each top-level key of a file.
func readDocument(name string, data []byte, visit func(key string, value *yaml.Node) error) error {
	if len(data) > maxFileBytes {
		return tooLarge(name)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for seen := false; ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%s: %s%s", name, strings.TrimPrefix(err.Error(), "yaml: "), syntaxHint(data, err))
		case document.Content[0].Tag == nullTag:
			continue
		case seen:
			return fmt.Errorf("%s:%d: a second document starts here; remove the ---", name, document.Line)
		case remainingSize(&document, maxFileBytes) < 0:
			return fmt.Errorf("%s is larger than %d kB with its aliases written out", name, maxFileBytes>>10)
		}
		seen = true
		var at lineError
		if err := eachKey(document.Content[0], visit); errors.As(err, &at) {
			return fmt.Errorf("%s:%d: %w%s", name, at.line, at.error, spaceHint(data))
		}
	}
}

// remainingSize subtracts from room the least size that a node would have with its aliases written out. It stops once
// room is negative, so it ends even for an alias of the node's own parent.
func remainingSize(node *yaml.Node, room int) int {
	node = resolveAlias(node)
	room -= max(len(node.Value), 1)
	for i := 0; i < len(node.Content) && room >= 0; i++ {
		room = remainingSize(node.Content[i], room)
	}
	return room
}

// spaceHint points out a no-break space, which text copied from a web page often has as an indent or after a colon.
func spaceHint(data []byte) string {
	at := regexp.MustCompile(`(?m)^ *(?:- ?)?(?:\w+:)?\x{a0}`).FindIndex(data)
	if at == nil {
		return ""
	}
	line := 1 + bytes.Count(data[:at[0]], []byte("\n"))
	return fmt.Sprintf(" (line %d has a no-break space; type an ordinary one)", line)
}

func syntaxHint(data []byte, err error) string {
	switch {
	case strings.Contains(err.Error(), "UTF-8"):
		return " (save the file as UTF-8)"
	case spaceHint(data) != "":
		return spaceHint(data)
	case regexp.MustCompile("(?m)^\uFEFF?```").Match(data):
		return " (remove the ``` lines)"
	case regexp.MustCompile(`(?m)^ *\t`).Match(data):
		return " (indent with spaces, not tabs)"
	case regexp.MustCompile(`(?m)(?:- |: |\[|, ?)\*`).Match(data):
		return ` (put a pattern that starts with * in quotes, as in "*.min.js")`
	case regexp.MustCompile(`(?m)(?:- |: |\[|, ?)@|\w\[bot]`).Match(data):
		return ` (put a name that has @ or [ in quotes)`
	case strings.Contains(err.Error(), "mapping values are not allowed"):
		return ` (check the indent and the space after each colon, and put text that holds ": " in quotes)`
	}
	return ""
}

// eachKey walks a mapping. Its error is always a lineError.
func eachKey(node *yaml.Node, visit func(key string, value *yaml.Node) error) error {
	node = resolveAlias(node)
	if node.Tag == nullTag {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return lineError{node.Line, errors.New(`expected lines of "key: value", with a space after the colon`)}
	}
	lines := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if first, ok := lines[key.Value]; ok {
			return lineError{key.Line, fmt.Errorf("%s is already set on line %d", key.Value, first)}
		}
		lines[key.Value] = key.Line
		if err := visit(key.Value, resolveAlias(node.Content[i+1])); errors.As(err, &lineError{}) {
			return err
		} else if err != nil {
			return lineError{key.Line, err}
		}
	}
	return nil
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
