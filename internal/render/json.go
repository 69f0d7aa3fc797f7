package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"sotto/internal/secret"
)

// JSON writes v indented, and safe to show in a terminal: every control code is
// a \u escape, and nothing is escaped for HTML's sake. A secret in a name is masked.
func JSON(w io.Writer, v any) error {
	var encoded strings.Builder
	enc := json.NewEncoder(&encoded)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(v); err != nil {
		return fmt.Errorf("encode the result: %w", err)
	}
	// The encoder has escaped all below a space. Any other control code can only
	// be inside a string, where its escape means the same.
	var safe strings.Builder
	safe.Grow(encoded.Len())
	for _, r := range secret.MaskNames(encoded.String()) {
		if r > '~' && isControl(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return write(w, safe.String())
}
