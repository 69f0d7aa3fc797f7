// Package outcome stores and sums up what people did with sotto's comments, once a pull request has merged.
// A Pull is a stored format: fields may be added, but none may change its meaning.
package outcome

import (
	"time"

	"sotto/models"
)

// A Pull is a merged pull request. Its lists are never nil.
type Pull struct {
	// Repository is named as in "gitea/org/app".
	Repository string    `json:"repository"`
	Number     int       `json:"number"`
	URL        string    `json:"url"`
	Title      string    `json:"title"`
	Merged     time.Time `json:"merged"`
	// Base and Head are the two sides of what was merged.
	Base     string    `json:"base"`
	Head     string    `json:"head"`
	Comments []Comment `json:"comments"`
	Threads  []Thread  `json:"threads"`
}

// A Fate is what became of a comment's defect.
type Fate string

// The fates. Changed means that the defect was fixed, and Kept that it was merged.
const (
	Changed Fate = "changed"
	Kept    Fate = "kept"
	// Unknown counts in no rate.
	Unknown Fate = "unknown"
)

// A Comment is one of sotto's inline comments.
type Comment struct {
	URL   string `json:"url"`
	Model string `json:"model"`
	// Threshold is the least confidence that policy would have posted.
	Threshold int `json:"threshold"`
	// Commit is the head that was reviewed.
	Commit string `json:"commit"`
	// Finding is as it was posted, with its lines and code at Commit.
	Finding models.Finding `json:"finding"`
	// Patch is a unified diff of the finding's file as it was reviewed, or of a
	// part of it around the finding. It is empty if Commit is gone.
	Patch string `json:"patch"`
	Fate  Fate   `json:"fate"`
	// Resolved and Ignored are set only by people with write access.
	Resolved bool `json:"resolved"`
	Ignored  bool `json:"ignored"`
	// Reactions counts everyone's by name, as in "+1". Up and Down count the thumbs of people with write access.
	Reactions map[string]int `json:"reactions"`
	Up        int            `json:"thumbs_up"`
	Down      int            `json:"thumbs_down"`
}

// ActedOn reports whether the comment's defect was fixed after it, and no
// writer said that it was wrong.
func (c Comment) ActedOn() bool { return c.Fate == Changed && !c.Rejected() }

// Rejected reports whether writers turned the comment down: they had it ignored,
// gave it more thumbs down than up, or resolved it and kept its defect. With more
// thumbs up than down, such a thread is right and was left for later.
func (c Comment) Rejected() bool {
	return c.Ignored || c.Down > c.Up || c.Resolved && c.Fate == Kept && c.Up == c.Down
}

// A Thread is a thread that a person started on the code.
type Thread struct {
	URL  string `json:"url"`
	Path string `json:"path"`
	Line int    `json:"line"`
	// Raised is true if sotto had a finding on those lines too.
	Raised bool `json:"raised"`
}
