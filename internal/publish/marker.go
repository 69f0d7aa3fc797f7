package publish

import (
	"encoding/json"
	"regexp"
	"strings"

	"sotto/forge"
)

// The kinds of marker.
const (
	kindFinding = "finding"
	kindSummary = "summary"
)

// markerLine matches a marker of any version, as the whole first line of a body.
var markerLine = regexp.MustCompile(`\A<!-- sotto:v[1-9]\d* (\{[^\n]*\}) -->\r?(?:\n|\z)`)

// A marker is the state hidden in a comment. It is a stored format, described
// in docs/output.md: fields may be added, but none may change its meaning.
type marker struct {
	Kind string `json:"kind"`
	// Head is the commit that was reviewed.
	Head string `json:"head"`
	// Run is a random name shared by the inline comments of one run.
	Run    string  `json:"run,omitempty"`
	Places []place `json:"places,omitempty"`
}

// String returns the marker as a hidden comment on one line.
func (m marker) String() string {
	// Strings and numbers always encode, and with ">" escaped no value can end
	// the comment.
	fields, _ := json.Marshal(m)
	return "<!-- sotto:v1 " + string(fields) + " -->"
}

// parseMarker reads the marker at the start of a body, ignoring unknown fields.
func parseMarker(body string) (marker, bool) {
	var m marker
	match := markerLine.FindStringSubmatch(body)
	if match == nil || json.Unmarshal([]byte(match[1]), &m) != nil {
		return marker{}, false
	}
	return m, true
}

// A marked comment is one of ours.
type marked struct {
	forge.Comment
	marker marker
}

// own returns login's comments that have a marker of the kind.
func own(comments []forge.Comment, login, kind string) []marked {
	var ours []marked
	for _, c := range comments {
		if m, ok := parseMarker(c.Body); ok && m.Kind == kind && strings.EqualFold(c.Author, login) {
			ours = append(ours, marked{c, m})
		}
	}
	return ours
}
