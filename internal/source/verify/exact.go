package verify

import (
	"encoding/json"
	"errors"
	"go/parser"
	"go/token"
	"io"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

// exactParser returns a function that reports whether a whole file is valid, or nil if the format has none.
// Go has one because its grammar accepts much that its compiler does not.
func exactParser(name string) func(text string) bool {
	var parse func(text string) error
	switch strings.ToLower(path.Ext(name)) {
	case ".go":
		parse = func(text string) error {
			_, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
			return err
		}
	case ".json":
		parse = func(text string) error { return json.Unmarshal([]byte(text), new(json.RawMessage)) }
	case ".yaml", ".yml":
		parse = parseYAML
	case ".toml":
		parse = func(text string) error { return toml.Unmarshal([]byte(text), new(map[string]any)) }
	default:
		return nil
	}
	return func(text string) bool { return parse(strings.TrimPrefix(text, "\ufeff")) == nil }
}

func parseYAML(text string) error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		// A node's aliases are not expanded, so they cost nothing.
		if err := decoder.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
