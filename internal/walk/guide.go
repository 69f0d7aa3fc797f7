package walk

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sotto/internal/fixrecord"
	"sotto/internal/git"
	"sotto/internal/source/syntax"
	"sotto/models"
	"sotto/review"
)

// minWindow leaves room for the instructions, a hunk and an answer.
const minWindow = 2048

// A Config is a change, and what is known around it. Only Model and Input.Change are needed.
type Config struct {
	Model review.Model
	Cache review.Cache
	Input review.Input
	// Diff is nil for a patch.
	Diff   *git.Diff
	Syntax *syntax.Parser
	// DataDir holds the records of sotto fix, and Unsaved any that are newer.
	DataDir string
	Unsaved []fixrecord.Record
}

// A Guide explains one change. It is safe for concurrent use.
type Guide struct {
	config Config
	window int
	// inputs has an entry for each step.
	inputs []stepInput
	repo   atomic.Pointer[repository]

	mu          sync.Mutex
	walkthrough Walkthrough
}

// A stepInput is what the model is shown of a step.
type stepInput struct {
	part models.File
	// text has line numbers, for citations. unnumbered has none, so that a cached explanation outlasts a move.
	text, unnumbered string
	// lock is held while the step is being explained. It is a channel so that a wait can be cancelled.
	lock chan struct{}
}

// New puts a change in order, and calls no model. Its error may be review.ErrWindow.
func New(ctx context.Context, c Config) (*Guide, error) {
	info := c.Model.Info()
	if info.Window < minWindow {
		return nil, fmt.Errorf("%w: a walkthrough needs %d tokens, and it has %d; raise --context-window", review.ErrWindow,
			minWindow, info.Window)
	}
	g := &Guide{config: c, window: info.Window, walkthrough: Walkthrough{
		Schema: 1, Kind: "walk", Model: info.Model, Title: c.Input.Change.Title, Complete: true,
		Warnings: []string{}, Steps: []Step{}, Comments: []Fix{}, Flags: []string{}, Unplaced: []models.Finding{},
	}}
	if err := g.plan(ctx); err != nil {
		return nil, fmt.Errorf("order the change: %w", err)
	}
	if err := g.loadFixes(ctx); err != nil {
		return nil, fmt.Errorf("read the fixes' commits: %w", err)
	}
	return g, nil
}

// Walkthrough returns all the steps, with the explanations and findings known so far.
// It calls no model. The hunks are shared, and must not be changed.
func (g *Guide) Walkthrough() Walkthrough {
	g.mu.Lock()
	defer g.mu.Unlock()
	w := g.walkthrough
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
	steps := g.walkthrough.Steps
	for i := range steps {
		steps[i].Findings = []models.Finding{}
	}
	g.walkthrough.Unplaced = []models.Finding{}
	for _, f := range findings {
		if i := stepAt(steps, f.Path, f.StartLine, f.EndLine); i >= 0 {
			steps[i].Findings = append(steps[i].Findings, f)
		} else {
			g.walkthrough.Unplaced = append(g.walkthrough.Unplaced, f)
		}
	}
}

// SetReview takes a review's findings and notes, and its warnings.
func (g *Guide) SetReview(report models.Report) {
	g.SetFindings(report.Open())
	if !report.Complete {
		causes := slices.Clone(report.Gaps)
		var unread []string
		for _, f := range report.Files {
			if !f.Complete() {
				unread = append(unread, f.Path)
			}
		}
		if len(unread) > 0 {
			causes = append(causes, "Not read in full: "+firstFew(unread)+".")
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
	if !slices.Contains(g.walkthrough.Warnings, text) {
		g.walkthrough.Warnings = append(g.walkthrough.Warnings, text)
	}
}

// WarnIncomplete adds a warning of something that leaves the walkthrough incomplete.
func (g *Guide) WarnIncomplete(text string) {
	g.Warn(text)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.walkthrough.Complete = false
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
