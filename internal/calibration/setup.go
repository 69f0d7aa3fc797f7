package calibration

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sotto/review"
)

// A Setup is what scores depend on, and so what a calibration is valid for.
// Models are named by their digests, where the server gives them.
type Setup struct {
	Model       string `json:"model"`
	ScreenModel string `json:"screen_model"`
	View        string `json:"view"`
	Judge       string `json:"judge"`
	// The files of the first release have none of the rest.
	Voters []string `json:"voters,omitempty"`
	// Levers are from review.Levers, and Prompts is from review.PromptDigest.
	Levers  map[string]string `json:"levers,omitempty"`
	Prompts string            `json:"prompts,omitempty"`
}

// SetupOf returns the setup of a reviewer under a policy.
func SetupOf(r review.Reviewer, p review.Policy) Setup {
	s := Setup{
		Model: identity(r.Model), View: p.View, Judge: p.Judge,
		Levers: review.Levers(p), Prompts: review.PromptDigest(p),
	}
	if p.Screen && r.ScreenModel != nil {
		s.ScreenModel = identity(r.ScreenModel)
	}
	for _, voter := range r.Voters {
		s.Voters = append(s.Voters, identity(voter))
	}
	slices.Sort(s.Voters)
	return s
}

func identity(m review.Model) string { return cmp.Or(m.Info().Digest, m.Info().Model) }

// path is part of the stored format. It leaves out the prompts, so that a renewed calibration
// replaces the one that lapsed.
func (s Setup) path(dataDir string) string {
	parts := append([]string{s.Model, s.ScreenModel, s.View, s.Judge}, s.Voters...)
	for _, key := range slices.Sorted(maps.Keys(s.Levers)) {
		parts = append(parts, key+"="+s.Levers[key])
	}
	return filepath.Join(Dir(dataDir), fileName(strings.Join(parts, "\n")))
}

func fileName(key string) string {
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%x.json", sum[:8])
}

// changedSince names each setting that differs from those of an older setup of the same model.
func (s Setup) changedSince(old Setup) (changes []string) {
	for _, key := range slices.Sorted(maps.Keys(s.Levers)) {
		if was, now := old.Levers[key], s.Levers[key]; was != now {
			changes = append(changes, fmt.Sprintf("review.%s was %q and is now %q", key, was, now))
		}
	}
	if s.Levers["screen"] == old.Levers["screen"] && s.ScreenModel != old.ScreenModel {
		changes = append(changes, "screen_model has changed")
	}
	if !slices.Equal(s.Voters, old.Voters) {
		changes = append(changes, "vote_models has changed")
	}
	return changes
}
