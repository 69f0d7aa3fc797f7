package proposal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sotto/models"
	"sotto/review/internal/words"
)

// A Proposal is a finding as a model gives it. Its Title or its Evidence has text.
type Proposal struct {
	// Line is 0 if the model named none.
	Line                                    int
	Quote, Evidence, Title, Fix, Suggestion string
	// Path is the file that the model named, and Needs the code elsewhere that it says the finding depends on.
	Path, Needs string
	// Category is empty if the model named none that is known.
	Category string
	Severity models.Severity
}

var number = regexp.MustCompile(`\d+`)

// fields are the members of a JSON object, by their names in lower case.
type fields map[string]any

func fieldsOf(value any) fields {
	object, _ := value.(map[string]any)
	f := fields{}
	for name, member := range object {
		// Of two spellings of a name, the schema's own counts.
		if lower := strings.ToLower(name); lower == name || object[lower] == nil {
			f[lower] = member
		}
	}
	return f
}

// text returns the first of the named members that has any.
func (f fields) text(names ...string) string {
	for _, name := range names {
		if text := textOf(f[name]); strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

// textOf takes a list for the lines of a text.
func textOf(value any) string {
	switch value := value.(type) {
	case string, json.Number:
		return fmt.Sprint(value)
	case []any:
		lines := make([]string, len(value))
		for i, line := range value {
			lines[i] = textOf(line)
		}
		return strings.Join(lines, "\n")
	}
	return ""
}

// read returns false for an entry that does not say what is wrong.
func read(entry any) (Proposal, bool) {
	f := fieldsOf(entry)
	if sentence, ok := entry.(string); ok {
		f["evidence"] = sentence
	}
	p := Proposal{
		Path:       f.text("path", "file", "filename", "file_path"),
		Needs:      f.text("needs", "depends_on"),
		Quote:      f.text("quote", "code", "snippet"),
		Title:      f.text("title", "summary"),
		Evidence:   f.text("evidence", "description", "explanation", "message", "comment", "issue", "problem"),
		Fix:        f.text("fix", "recommendation"),
		Suggestion: f.text("suggestion"),
		Category:   category(f.text("category", "type")),
		Severity:   severity(f.text("severity", "priority", "level")),
	}
	if line, err := strconv.Atoi(number.FindString(f.text("line", "line_number", "start_line", "lines"))); err == nil {
		p.Line = line
	}
	if p.Title == "" {
		p.Evidence = cmp.Or(p.Evidence, p.Fix)
	}
	return p, p.Title != "" || p.Evidence != ""
}

// isEntry reports whether a value outside a list of findings is surely a finding,
// and not, say, a server's message of an error.
func isEntry(value any) bool {
	f := fieldsOf(value)
	p, ok := read(value)
	return f.text("evidence") != "" || ok && (p.Line > 0 || p.Quote != "" || f.text("severity") != "")
}

// isBlank reports whether an entry is the prompt's empty form, which claims nothing.
// It may have a quote, since a schema can demand one.
func isBlank(entry any) bool {
	f := fieldsOf(entry)
	_, hasTitle := f["title"].(string)
	_, hasEvidence := f["evidence"].(string)
	return hasTitle && hasEvidence && f.text("suggestion") == ""
}

// severity takes a word that it does not know for major, so that doubt never hides a finding.
func severity(text string) models.Severity {
	return cmp.Or(lookUp(text, map[models.Severity]string{
		models.SeverityBlocker:  "blocker blocking fatal",
		models.SeverityCritical: "critical severe",
		models.SeverityMajor:    "major high medium moderate error warning",
		models.SeverityMinor:    "minor low trivial nit nitpick",
		models.SeverityInfo:     "info information informational note",
	}), models.SeverityMajor)
}

func category(text string) string {
	return lookUp(text, map[string]string{
		"compile":     "compile compilation syntax build",
		"bug":         "bug bugs logic correctness",
		"regression":  "regression",
		"security":    "security vulnerability injection",
		"performance": "performance perf efficiency",
		"rule":        "rule rules",
		"smell":       "smell maintainability duplication complexity",
		"style":       "style naming readability formatting",
	})
}

// lookUp returns the name that has the earliest word of text among its synonyms, or "".
func lookUp[Name ~string](text string, synonyms map[Name]string) Name {
	for _, word := range words.Split(text) {
		for name, list := range synonyms {
			if slices.Contains(strings.Fields(list), word) {
				return name
			}
		}
	}
	return ""
}
