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

// A lineError is a fault at a line of a file.
type lineError struct {
	line int
	error
}

// readDocument calls visit for each top-level key of a file.
func readDocument(name string, data []byte, visit func(key string, value *yaml.Node) error) error {
	if len(data) > maxFileBytes {
		return fmt.Errorf("%s is larger than %d kB", name, maxFileBytes>>10)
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
		}
		seen = true
		var at lineError
		if err := eachKey(document.Content[0], visit); errors.As(err, &at) {
			return fmt.Errorf("%s:%d: %w", name, at.line, at.error)
		}
	}
}

func syntaxHint(data []byte, err error) string {
	switch {
	case strings.Contains(err.Error(), "UTF-8"):
		return " (save the file as UTF-8)"
	case regexp.MustCompile(`(?m)^ *\t`).Match(data):
		return " (indent with spaces, not tabs)"
	case regexp.MustCompile(`(?m)(?:- |: |\[|, ?)\*`).Match(data):
		return ` (put a pattern that starts with * in quotes, as in "*.min.js")`
	}
	return ""
}

// eachKey walks a mapping. Its error is always a lineError.
func eachKey(node *yaml.Node, visit func(key string, value *yaml.Node) error) error {
	if node = followed(node); node.Tag == nullTag {
		return nil
	} else if node.Kind != yaml.MappingNode {
		return lineError{node.Line, errors.New(`expected lines of "key: value", with a space after the colon`)}
	}
	lines := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if first, ok := lines[key.Value]; ok {
			return lineError{key.Line, fmt.Errorf("%s is already set on line %d", key.Value, first)}
		}
		lines[key.Value] = key.Line
		if err := visit(key.Value, followed(node.Content[i+1])); errors.As(err, &lineError{}) {
			return err
		} else if err != nil {
			return lineError{key.Line, err}
		}
	}
	return nil
}

func followed(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
