package eval

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sotto/internal/agent"
	"sotto/internal/git"
	"sotto/internal/pipeline/target"
	"sotto/models"
	"sotto/review"
)

// undatedYear is the year that the model is told for a case with no repository. The clock's date would outdate the
// cached answers.
const undatedYear = 2027

// openTarget returns what the reviewer may see of a case: its title, its diff, and the repository as far as its head.
// It has no commit messages, which might give the answer away. Call release when done with it.
func openTarget(ctx context.Context, arm Arm, c Case) (t *target.Target, release func(), err error) {
	change, err := c.change()
	if err != nil {
		return nil, nil, err
	}
	t = &target.Target{Syntax: arm.parser, Input: review.Input{
		// A patch in mail format has a subject and a text of its own, which are left out.
		Change: models.Change{Title: c.Title, Files: change.Files}, Policy: arm.Policy(""), FilePolicy: arm.Policy,
		Today: time.Date(undatedYear, time.January, 1, 0, 0, 0, 0, time.UTC),
	}}
	if c.GitDir == "" {
		t.AddContext()
		if !arm.Analysers {
			return t, func() {}, nil
		}
		release, err = addNewRepository(ctx, t)
		return t, release, err
	}
	repo, err := git.Open(ctx, c.GitDir)
	if err != nil {
		return nil, nil, fmt.Errorf("open %s: %w", c.GitDir, err)
	}
	if err := addRepository(ctx, t, repo, c); err != nil {
		return nil, nil, errors.Join(err, repo.Close())
	}
	return t, func() { repo.Close() }, nil
}

func addRepository(ctx context.Context, t *target.Target, repo *git.Repo, c Case) error {
	diff, err := repo.Between(ctx, c.Base, c.Head)
	// A case from a file may be a fix in reverse. Its base is then later than its head, and holds the answer.
	reversed := errors.Is(err, git.ErrUnrelated) || err == nil && diff.Base() == diff.Head
	if reversed {
		diff, err = repo.Compare(ctx, c.Base, c.Head)
	}
	if err != nil {
		return err
	}
	// Rules and decision records come from here. The base branch itself may have moved on since the head left it.
	if diff.Target = diff.Base(); reversed {
		diff.Target = diff.Head
	}
	in := &t.Input
	if c.Diff == "" {
		change, err := diff.Change(ctx)
		if err != nil {
			return err
		}
		in.Change.Files = change.Files
	}
	if in.Today, err = repo.CommitTime(ctx, diff.Head); err != nil {
		return err
	}
	t.Diff, in.Target = diff, repo.Tree(diff.Target)
	t.AddContext()
	if reversed {
		in.Index = noHistory{in.Index}
	} else {
		in.Investigator = agent.NewInvestigator(diff)
	}
	return nil
}

type noHistory struct{ review.Index }

func (n noHistory) Related(ctx context.Context, part models.File, how models.Relation) ([]models.Snippet, error) {
	if how == models.RelationHistory {
		return nil, nil
	}
	return n.Index.Related(ctx, part, how)
}
