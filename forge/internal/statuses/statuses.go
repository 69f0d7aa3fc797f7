// Package statuses holds the checks on a commit status that the adapters share.
package statuses

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sotto/forge"
)

var fullHash = regexp.MustCompile(`^[0-9a-f]{40}(?:[0-9a-f]{24})?$`)

// Check refuses what a forge would store wrongly without complaint.
func Check(sha string, status forge.Status) error {
	states := []forge.State{forge.StatePending, forge.StateSuccess, forge.StateFailure, forge.StateError}
	switch {
	case !fullHash.MatchString(sha):
		return fmt.Errorf("%w: a status needs a commit's full hash, not %.70q", forge.ErrRefused, sha)
	case strings.TrimSpace(status.Name) == "":
		return fmt.Errorf("%w: a status needs a name", forge.ErrRefused)
	case !slices.Contains(states, status.State):
		return fmt.Errorf("%w: %.20q is not the state of a status", forge.ErrRefused, status.State)
	}
	return nil
}

// Describe makes text one line of at most limit characters. It drops those that
// take four bytes, which GitHub refuses here, and NUL, which PostgreSQL refuses.
func Describe(text string, limit int) string {
	kept := slices.DeleteFunc([]rune(text), func(r rune) bool { return r == 0 || r > 0xFFFF })
	line := []rune(strings.Join(strings.Fields(string(kept)), " "))
	if len(line) <= limit {
		return string(line)
	}
	return string(line[:limit-1]) + "…"
}
