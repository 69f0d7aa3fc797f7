package review

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sotto/chunker"
	"sotto/models"
)

// The most characters in each part of a finding.
const (
	maxQuote      = 400
	maxEvidence   = 420
	maxTitle      = 120
	maxFix        = 260
	maxSuggestion = 600
)

// findingsSchema is written out as text because the model answers in the order
// of its keys: the reasoning, then its place, and the verdicts last. Asked for
// the place first, a small model names line 1 and makes up a fault to suit.
func findingsSchema(chunk chunker.Chunk, p Policy, most int) json.RawMessage {
	text := func(limit int) string { return fmt.Sprintf(`{"type":"string","maxLength":%d}`, limit) }
	quote := text(maxQuote)
	if lines := changedLines(chunk); p.Quote == quoteLine && len(lines) > 0 {
		quote = enum(lines)
	}
	const schema = `{"type":"object","properties":{"findings":{"type":"array","maxItems":%d,"items":` +
		`{"type":"object","properties":{"evidence":%s,"line":{"type":"integer"},"quote":%s,"title":%s,"fix":%s,` +
		`"suggestion":%s,"category":%s,"severity":%s},` +
		`"required":["evidence","line","quote","title","fix","suggestion","category","severity"]}}},` +
		`"required":["findings"]}`
	return fmt.Appendf(nil, schema, most, text(maxEvidence), quote, text(maxTitle), text(maxFix), text(maxSuggestion),
		enum(p.Categories), enum(models.Severities()))
}

func enum[T ~string](values []T) string {
	list, _ := json.Marshal(values) // Strings always marshal.
	return `{"type":"string","enum":` + string(list) + `}`
}

// changedLines returns the start of each distinct changed line.
func changedLines(chunk chunker.Chunk) []string {
	var lines []string
	for l := range models.Lines(chunk.Hunks) {
		text := strings.TrimSpace(l.Text)
		text = strings.ToValidUTF8(text[:min(len(text), maxQuote)], "")
		if l.Kind != models.LineContext && text != "" && !slices.Contains(lines, text) {
			lines = append(lines, text)
		}
	}
	return lines
}

// trimToSentence ends text at a sentence, or else a word, if the schema's limit cut it.
func trimToSentence(text string, limit int) string {
	if utf8.RuneCountInString(text) < limit || strings.TrimSpace(text) == "" {
		return strings.TrimSpace(text)
	}
	text = string([]rune(text)[:limit])
	end := 0
	for _, stop := range []string{". ", "! ", "? ", "。"} {
		if i := strings.LastIndex(text, stop); i >= 0 {
			end = max(end, i+len(stop))
		}
	}
	if end > 0 {
		return strings.TrimSpace(text[:end])
	}
	if i := strings.LastIndex(text, " "); i > 0 {
		text = text[:i]
	}
	return text + "…"
}
