package walk

import (
	"context"
	"slices"

	"sotto/internal/git"
	"sotto/models"
)

// attribute adds a fix to each step that has lines from its commit. The workspace is the change's new side.
func (g *Guide) attribute(ctx context.Context, workspace *git.Workspace, fix Fix) error {
	commit, err := g.config.Diff.Repo().Range(ctx, fix.Commit+"^!")
	if err != nil {
		return err
	}
	made, err := commit.Change(ctx)
	if err != nil {
		return err
	}
	since, err := workspace.Since(fix.Commit).Change(ctx)
	if err != nil {
		return err
	}
	var changes []changedLines
	for _, f := range made.Files {
		changes = append(changes, renumber(f, since.Files))
	}
	for i, s := range g.walkthrough.Steps {
		if slices.ContainsFunc(changes, func(c changedLines) bool { return slices.ContainsFunc(s.Hunks, c.overlap) }) {
			g.walkthrough.Steps[i].Answers = append(g.walkthrough.Steps[i].Answers, fix)
		}
	}
	return nil
}

// changedLines is what a commit did to a file, at the numbers that its lines have now.
type changedLines struct {
	path    string
	added   map[int]bool
	removed []models.Line
}

// renumber returns the lines that a commit changed in a file, at their numbers after all later changes.
func renumber(f models.File, later []models.File) changedLines {
	next := git.Successor(f.Path, later)
	c := changedLines{path: next.Path, added: map[int]bool{}}
	for l := range models.Lines(f.Hunks) {
		number, kept := git.Renumber(l.Number, next)
		l.Number = number
		if l.Kind == models.LineRemoved {
			c.removed = append(c.removed, l)
		} else if l.Kind == models.LineAdded && kept {
			c.added[number] = true
		}
	}
	return c
}

func (c changedLines) overlap(h Hunk) bool {
	if h.Path != c.path || len(h.Lines) == 0 {
		return h.Path == c.path
	}
	return slices.ContainsFunc(h.Lines, func(l models.Line) bool {
		return l.Kind == models.LineAdded && c.added[l.Number] || l.Kind == models.LineRemoved &&
			slices.ContainsFunc(c.removed, func(gone models.Line) bool {
				return gone.Text == l.Text && h.StartLine <= gone.Number && gone.Number <= h.EndLine+1
			})
	})
}
