// Package diagnostics reads what linters, compilers and a forge's checks say of
// a change, so that a review need not say it again.
package diagnostics

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sotto/forge"
	"sotto/models"
)

const (
	maxInputBytes   = 64 << 20
	maxMessageBytes = 500
)

// Read returns the results in a SARIF 2.1 log, or in lines such as
// "file:line: message", that are about one of paths. It takes at most 64 MB.
func Read(r io.Reader, paths []string) ([]models.Diagnostic, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxInputBytes+1))
	if len(data) > maxInputBytes {
		return nil, fmt.Errorf("the results are larger than %d MB: run the linter on the changed files alone", maxInputBytes>>20)
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return nil, fmt.Errorf("read the results: %w", err)
	}
	text := string(data)
	if start := startOfJSON(text); start >= 0 {
		found, err := parseSARIF(text[start:])
		return locate(found, paths), err
	}
	return locate(parseLines(text), paths), nil
}

// FromChecks returns a diagnostic without a path for each failed check but
// sotto's own, and one for each annotation on one of paths.
func FromChecks(checks []forge.Check, paths []string) []models.Diagnostic {
	changed := map[string]bool{}
	for _, p := range paths {
		changed[p] = true
	}
	var found []models.Diagnostic
	for _, c := range checks {
		if strings.HasPrefix(strings.ToLower(c.Name), "sotto") {
			continue
		}
		found = append(found, models.Diagnostic{Message: tidy(strings.TrimSuffix(c.Name+": "+strings.TrimSpace(c.Summary), ": "))})
		for _, a := range c.Annotations {
			// A forge gives paths from the root, so a suffix would be another file.
			if p := clean(a.Path); changed[p] {
				found = append(found, models.Diagnostic{Path: p, Line: a.Line, Message: tidy(a.Message)})
			}
		}
	}
	return found
}

// tidy makes a message one short line.
func tidy(message string) string {
	message = strings.Join(strings.Fields(ansi.Strip(message)), " ")
	if len(message) > maxMessageBytes {
		return strings.ToValidUTF8(message[:maxMessageBytes], "") + "…"
	}
	return message
}
