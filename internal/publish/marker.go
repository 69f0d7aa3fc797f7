package publish

import (
	"encoding/json"
	"regexp"
	"strings"

	"sotto/forge"
	"sotto/models"
)

// The kinds of marker.
const (
	kindFinding = "finding"
	kindSummary = "summary"
	kindBlock   = "block"
	kindReply   = "reply"
	kindWalk    = "walk"
)

// markerLine matches a marker of any version, as the whole first line of a body.
var markerLine = regexp.MustCompile(`\A<!-- sotto:v[1-9]\d* (\{[^\n]*\}) -->\r?(?:\n|\z)`)

// A marker is the state hidden in a comment. It is a stored format, described
// in docs/output.md: fields may be added, but none may change its meaning.
type marker struct {
	Kind string `json:"kind"`
	// Head is the commit that was reviewed.
	Head string `json:"head,omitempty"`
	// Run is a random name shared by the inline comments of one run.
	Run    string  `json:"run,omitempty"`
	Places []place `json:"places,omitempty"`
	// Severity is a finding's, and State how it ended, if it has.
	Severity models.Severity `json:"severity,omitempty"`
	State    state           `json:"state,omitempty"`
	// Model, Category and Confidence are a finding's. Threshold is the least
	// confidence that policy would have posted.
	Model      string `json:"model,omitempty"`
	Category   string `json:"category,omitempty"`
	Confidence int    `json:"confidence,omitempty"`
	Threshold  int    `json:"threshold,omitempty"`
	// Origin says more of the first place.
	Origin *origin `json:"origin,omitempty"`
	// To names what a reply answers.
	To string `json:"reply_to,omitempty"`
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

// unmarked returns what follows a body's marker.
func unmarked(body string) string {
	return strings.TrimSpace(body[len(markerLine.FindString(body)):])
}

// restate returns a marked body's marker, with a new state. Fields that a later
// version wrote are kept as they are.
func restate(body string, s state) string {
	at := markerLine.FindStringSubmatchIndex(body)
	fields := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(body[at[2]:at[3]]), &fields) // It has been parsed.
	fields["state"], _ = json.Marshal(s)
	encoded, _ := json.Marshal(fields)
	return body[:at[2]] + string(encoded) + " -->"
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

// A Voice says whose a comment is, and of what kind if it is sotto's.
type Voice int

// The voices.
const (
	Person Voice = iota
	OpenFinding
	EndedFinding
	OwnReply
)

// Read returns a comment's text without any marker of login's, and its voice.
func Read(c forge.Comment, login string) (string, Voice) {
	m, ok := parseMarker(c.Body)
	if !ok || !strings.EqualFold(c.Author, login) {
		return c.Body, Person
	}
	switch text := unmarked(c.Body); {
	case m.Kind != kindFinding:
		return text, OwnReply
	case m.State != stateOpen:
		return text, EndedFinding
	default:
		return text, OpenFinding
	}
}
