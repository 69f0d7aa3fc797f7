package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"sotto/internal/git"
	"sotto/models"
	"sotto/review"
)

// looks is few, since a general loop of tools makes open models worse at review.
const looks = 4

// An Investigator is a review.Investigator for a change in a repository.
type Investigator struct {
	diff *git.Diff

	mu    sync.Mutex
	bench *git.Workspace
}

// NewInvestigator runs no git until it is first used.
func NewInvestigator(diff *git.Diff) *Investigator { return &Investigator{diff: diff} }

// open returns a bench that is never edited, and so can be shared.
func (v *Investigator) open(ctx context.Context) (_ *git.Workspace, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.bench == nil {
		v.bench, err = v.diff.Workspace(ctx)
	}
	return v.bench, err
}

// code shows the lines around a finding, or the start of its file if the change deletes that.
func (v *Investigator) code(ctx context.Context, bench *git.Workspace, f models.Finding) (string, error) {
	if _, err := bench.ReadFile(ctx, f.Path); errors.Is(err, fs.ErrNotExist) {
		if old, err := v.diff.ReadOldFile(ctx, f.Path); err == nil {
			return "The change deletes this file.\n" + page(f.Path, old, 1, pageLines), nil
		}
	}
	return Page(ctx, bench, f.Path, f.StartLine-8, f.EndLine-f.StartLine+17)
}

// Investigate lets the model read, search and look at history.
func (v *Investigator) Investigate(
	ctx context.Context, model review.Model, f models.Finding,
) (seen models.Investigation, err error) {
	bench, err := v.open(ctx)
	if err != nil {
		return seen, fmt.Errorf("open the repository: %w", err)
	}
	code, err := v.code(ctx, bench, f)
	if err != nil {
		return seen, fmt.Errorf("read %s: %w", f.Path, err)
	}
	const done = "done"
	turns, err := Loop{
		Model: model, Turns: looks + 1,
		System: "You check a reviewer's claim against a repository. Look only for what would prove or disprove it: " +
			"a definition, a caller, a guard elsewhere. If the code shown settles it, finish at once.",
		Task: code + "\n\nThe reviewer says of this code:\n" + Quoted(f.Code) + "\nthe following:\n" +
			Quoted(f.Title+"\n"+f.Evidence),
		Tools: append(ReadTools(bench), Tool{
			Name: done, Help: "ends the check. facts: up to three sentences on what you saw, naming the files.",
			Fields: []Field{{Name: "facts"}},
			Do: func(_ context.Context, a Action) (string, bool, error) {
				seen.Facts = a["facts"]
				return "", true, nil
			},
		}),
	}.Run(ctx)
	for _, turn := range turns {
		if turn.Action["action"] != done {
			seen.Looks = append(seen.Looks, models.Look{Action: turn.Action, Result: turn.Result})
		}
	}
	if errors.Is(err, ErrStuck) {
		return seen, nil
	}
	return seen, err
}
