package walk

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sotto/internal/fixrecord"
	"sotto/internal/git"
	"sotto/models"
	"sotto/review"
)

// leastWindow leaves room for the instructions, a hunk and an answer.
const leastWindow = 2048

// A Config is a change, and what is known around it. Only Model and Input.Change are needed.
type Config struct {
	Model review.Model
	Cache review.Cache
	Input review.Input
	// Diff is nil for a patch.
	Diff *git.Diff
	// DataDir holds the records of sotto fix, and Unsaved any that are newer.
	DataDir string
	Unsaved []fixrecord.Record
}

// A Guide leads through one change. It is safe for concurrent use.
type Guide struct {
	config  Config
	prompts prompts
	window  int
	// stops has an entry for each step.
	stops []stop

	mu   sync.Mutex
	walk Walkthrough
	repo *repository
}

// A stop is what the model is shown of a step.
type stop struct {
	part models.File
	// text has line numbers.
	text string
	// turn is held while the step is being explained.
	turn chan struct{}
}

// New puts a change in order, and calls no model. Its error may be review.ErrWindow.
func New(ctx context.Context, c Config) (*Guide, error) {
	info := c.Model.Info()
	if info.Window < leastWindow {
		return nil, fmt.Errorf("%w: a walkthrough needs %d tokens, and it has %d; raise --context-window", review.ErrWindow,
			leastWindow, info.Window)
	}
	g := &Guide{config: c, prompts: newPrompts(), window: info.Window, walk: Walkthrough{
		Schema: 1, Kind: "walk", Model: info.Model, Title: c.Input.Change.Title, Complete: true,
		Warnings: []string{}, Steps: []Step{}, Comments: []Fix{}, Flags: []string{}, Unplaced: []models.Finding{},
	}}
	if err := g.plan(ctx); err != nil {
		return nil, fmt.Errorf("order the change: %w", err)
	}
	if err := g.recallFixes(ctx); err != nil {
		return nil, fmt.Errorf("read the fixes' commits: %w", err)
	}
	return g, nil
}

// Walkthrough returns all the steps, with the explanations and findings known so far.
// It calls no model. The hunks are shared, and must not be changed.
func (g *Guide) Walkthrough() Walkthrough {
	g.mu.Lock()
	defer g.mu.Unlock()
	w := g.walk
	w.Steps, w.Warnings = slices.Clone(w.Steps), slices.Clone(w.Warnings)
	for i, s := range w.Steps {
		w.Steps[i].Findings = slices.Clone(s.Findings)
		w.Complete = w.Complete && s.Unexplained == ""
	}
	return w
}

// SetFindings replaces the findings, and places each at its hunk.
func (g *Guide) SetFindings(findings []models.Finding) {
	g.mu.Lock()
	defer g.mu.Unlock()
	steps := g.walk.Steps
	for i := range steps {
		steps[i].Findings = []models.Finding{}
	}
	g.walk.Unplaced = []models.Finding{}
	for _, f := range findings {
		if i := stepAt(steps, f.Path, f.StartLine, f.EndLine); i >= 0 {
			steps[i].Findings = append(steps[i].Findings, f)
		} else {
			g.walk.Unplaced = append(g.walk.Unplaced, f)
		}
	}
}

// SetReview takes a review's findings and notes, and all that qualifies them.
func (g *Guide) SetReview(report models.Report) {
	g.SetFindings(report.Open())
	var unread []string
	for _, f := range report.Files {
		if !f.Complete() {
			unread = append(unread, f.Path)
		}
	}
	if !report.Complete {
		causes := slices.Clone(report.Gaps)
		if len(unread) > 0 {
			causes = append(causes, "Not read in full: "+some(unread)+".")
		}
		g.WarnIncomplete("The review is incomplete, so findings may be missing. " + strings.Join(causes, " "))
	}
	for _, warning := range report.Warnings {
		g.Warn(warning)
	}
}

// Warn adds a warning.
func (g *Guide) Warn(text string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !slices.Contains(g.walk.Warnings, text) {
		g.walk.Warnings = append(g.walk.Warnings, text)
	}
}

// WarnIncomplete adds a warning of something that leaves the walk incomplete.
func (g *Guide) WarnIncomplete(text string) {
	g.Warn(text)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.walk.Complete = false
}

// stepAt returns the step that changes some lines, else one that shows them, else -1.
func stepAt(steps []Step, path string, first, last int) int {
	last = max(first, last)
	shows := func(h Hunk) bool { return h.Path == path && first > 0 && h.StartLine <= last && first <= h.EndLine }
	changes := func(h Hunk) bool {
		return h.Path == path && slices.ContainsFunc(h.Lines, func(l models.Line) bool {
			return l.Kind != models.LineContext && first <= l.Number && l.Number <= last
		})
	}
	for _, test := range []func(Hunk) bool{changes, shows} {
		if i := slices.IndexFunc(steps, func(s Step) bool { return slices.ContainsFunc(s.Hunks, test) }); i >= 0 {
			return i
		}
	}
	return -1
}
