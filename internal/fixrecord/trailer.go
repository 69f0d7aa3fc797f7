package fixrecord

import "strings"

// The trailers of a fix's commit. Later runs read them, so they are a stored format.
const (
	baseTrailer    = "Sotto-Base: "
	commentTrailer = "Sotto-Comment: "
	stateTrailer   = "Sotto-State: "
	// untestedTrailer is a whole line.
	untestedTrailer = "Sotto-Test: none\n"
)

// MaxCommits is how far back a branch is searched for fixes.
const MaxCommits = 500

// Trailers is what a fix's commit message says of the fix. Anyone could have written it.
type Trailers struct {
	// Base is the commit that the run started from. CommentID is empty for a commit that answers no comment.
	Base, CommentID string
	// State is Fixed or Partial.
	State State
	// Untested is true if no test fails without the fix.
	Untested bool
}

// String returns the lines that end a commit message.
func (t Trailers) String() string {
	if t.CommentID == "" {
		return baseTrailer + t.Base + "\n"
	}
	text := baseTrailer + t.Base + "\n" + commentTrailer + t.CommentID + "\n" + stateTrailer + string(t.State) + "\n"
	if t.Untested {
		text += untestedTrailer
	}
	return text
}

// ParseTrailers reads a commit message. A trailer that is missing gives an empty field, or the state Partial.
func ParseTrailers(message string) Trailers {
	value := func(key string) string {
		_, rest, _ := strings.Cut(message, "\n"+key)
		line, _, _ := strings.Cut(rest, "\n")
		return line
	}
	t := Trailers{Base: value(baseTrailer), CommentID: value(commentTrailer), State: Partial}
	t.Untested = strings.Contains(message+"\n", "\n"+untestedTrailer)
	if value(stateTrailer) == string(Fixed) {
		t.State = Fixed
	}
	return t
}
