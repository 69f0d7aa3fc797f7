// Package pulls chooses pull requests from a forge's list, and says when the rest of the list need not be read.
package pulls

import (
	"time"

	"sotto/forge"
)

// A Collector is given pull requests in the order of their last update, the latest first.
type Collector struct {
	// State is the list to read: "open" or "closed".
	State string
	// Found holds those that were chosen.
	Found []forge.PullRequest

	since time.Time
	limit int
	seen  map[int]bool
}

// Open collects the open ones that were updated in or after the second of since.
func Open(since time.Time) *Collector {
	return &Collector{State: "open", since: since.Truncate(time.Second), seen: map[int]bool{}}
}

// Merged collects those that merged in or after the second of since, and at most limit of them if that is above 0.
func Merged(since time.Time, limit int) *Collector {
	return &Collector{State: "closed", since: since.Truncate(time.Second), limit: limit, seen: map[int]bool{}}
}

// Add reports whether more are wanted. It skips one that has no head, or is listed again because the pages shifted.
func (c *Collector) Add(pr forge.PullRequest) (more bool) {
	if !pr.Updated.IsZero() && pr.Updated.Before(c.since) {
		return false
	}
	wanted := c.State == "open" || pr.Merged && !pr.MergedAt.Before(c.since)
	if wanted && pr.HeadSHA != "" && !c.seen[pr.Ref.Number] {
		c.Found = append(c.Found, pr)
	}
	c.seen[pr.Ref.Number] = true
	return c.limit <= 0 || len(c.Found) < c.limit
}
