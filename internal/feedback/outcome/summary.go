package outcome

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"sotto/internal/estimate"
)

// DefaultGoal is the share of comments that should be acted on.
const DefaultGoal = 0.7

// A Summary says how some pull requests' comments fared. Its lists are never nil, and are sorted by name.
type Summary struct {
	Pulls int `json:"pull_requests"`
	// Unknown counts the comments whose fate is unknown. They are in no group.
	Unknown int `json:"unknown"`
	// These count among all comments. One may be in several.
	Ignored    int `json:"ignored"`
	Resolved   int `json:"resolved"`
	ThumbsUp   int `json:"thumbs_up"`
	ThumbsDown int `json:"thumbs_down"`

	All Group `json:"all"`
	// Weeks are those of the merges, named for their Mondays in UTC, as in "2026-01-05".
	Weeks        []Group `json:"weeks"`
	Repositories []Group `json:"repositories"`
	Models       []Group `json:"models"`
	Categories   []Group `json:"categories"`
	// Confidences are bands, named as in "80-89".
	Confidences []Group `json:"confidences"`

	Recall         Recall         `json:"recall"`
	Recommendation Recommendation `json:"recommendation"`
}

// A Group counts some comments whose fate is known.
type Group struct {
	Name     string `json:"name"`
	Comments int    `json:"comments"`
	Acted    int    `json:"acted_on"`
	// Rate runs from 0 to 1. It is nil if there are no comments.
	Rate *estimate.Estimate `json:"rate"`
	// MeanConfidence runs from 0 to 100.
	MeanConfidence float64 `json:"mean_confidence"`
}

// Recall counts people's own threads, and those that sotto had raised too.
type Recall struct {
	Threads int `json:"threads"`
	Raised  int `json:"raised"`
	// Rate is nil if there are no threads.
	Rate *estimate.Estimate `json:"rate"`
}

// A mergedComment is a comment with the repository and the time of its merge.
type mergedComment struct {
	Comment
	repository string
	merged     time.Time
}

// Summarize counts outcomes, and seeks a threshold at which a share goal of the
// comments, from 0 to 1, would be acted on.
//
//nolint:misspell // It is the function's name.
func Summarize(pulls []Pull, goal float64) Summary {
	s := Summary{Pulls: len(pulls)}
	var known []mergedComment
	for _, p := range pulls {
		for _, c := range p.Comments {
			s.Ignored += oneIf(c.Ignored)
			s.Resolved += oneIf(c.Resolved)
			s.ThumbsUp += c.Up
			s.ThumbsDown += c.Down
			if c.Fate == Changed || c.Fate == Kept {
				known = append(known, mergedComment{c, p.Repository, p.Merged})
			} else {
				s.Unknown++
			}
		}
		for _, r := range p.Threads {
			s.Recall.Threads++
			s.Recall.Raised += oneIf(r.Raised)
		}
	}
	s.Recall.Rate = estimate.Rate(s.Recall.Raised, s.Recall.Threads)
	s.All = group("all", known)
	s.Weeks = groups(known, func(c mergedComment) string { return Monday(c.merged).Format(time.DateOnly) })
	s.Repositories = groups(known, func(c mergedComment) string { return c.repository })
	s.Models = groups(known, func(c mergedComment) string { return c.Model })
	s.Categories = groups(known, func(c mergedComment) string { return c.Finding.Category })
	s.Confidences = groups(known, func(c mergedComment) string { return confidenceBand(c.Finding.Confidence) })
	s.Recommendation = recommend(known, goal)
	return s
}

func oneIf(counts bool) int {
	if counts {
		return 1
	}
	return 0
}

func group(name string, comments []mergedComment) Group {
	g := Group{Name: name, Comments: len(comments)}
	confidence := 0
	for _, c := range comments {
		g.Acted += oneIf(c.ActedOn())
		confidence += c.Finding.Confidence
	}
	g.Rate = estimate.Rate(g.Acted, g.Comments)
	g.MeanConfidence = float64(confidence) / float64(max(g.Comments, 1))
	return g
}

func groups(comments []mergedComment, name func(mergedComment) string) []Group {
	members := map[string][]mergedComment{}
	for _, c := range comments {
		key := cmp.Or(name(c), "unknown")
		members[key] = append(members[key], c)
	}
	all := []Group{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		all = append(all, group(key, members[key]))
	}
	return all
}

// Week is the period that outcomes are grouped by.
const Week = 7 * 24 * time.Hour

// Monday starts a time's week in UTC. The zero time, from which Truncate counts, is a Monday.
func Monday(t time.Time) time.Time { return t.UTC().Truncate(Week) }

func confidenceBand(confidence int) string {
	if confidence >= 90 {
		return "90-100"
	}
	low := max(confidence, 0) / 10 * 10
	return fmt.Sprintf("%d-%d", low, low+9)
}
