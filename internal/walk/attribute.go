package walk

import (
	"context"
	"slices"

	"sotto/internal/git"
	"sotto/models"
)

// attribute adds a work to the steps that have lines from its commit. The bench is the change's new side.
func (g *Guide) attribute(ctx context.Context, bench *git.Workspace, work Fix) error {
	commit, err := g.config.Diff.Repo().Range(ctx, work.Commit+"^!")
	if err != nil {
		return err
	}
	made, err := commit.Change(ctx)
	if err != nil {
		return err
	}
	since, err := bench.Since(work.Commit).Change(ctx)
	if err != nil {
		return err
	}
	var traces []trace
	for _, f := range made.Files {
		traces = append(traces, follow(f, since.Files))
	}
	for i, s := range g.walk.Steps {
		if slices.ContainsFunc(traces, func(t trace) bool { return slices.ContainsFunc(s.Hunks, t.isIn) }) {
			g.walk.Steps[i].Answers = append(g.walk.Steps[i].Answers, work)
		}
	}
	return nil
}

// A trace is what a commit did to a file, at the numbers that its lines have now.
type trace struct {
	path    string
	added   map[int]bool
	removed []models.Line
}

// follow takes a commit's changes to a file through all later ones.
func follow(f models.File, later []models.File) trace {
	next := git.Successor(f.Path, later)
	t := trace{path: next.Path, added: map[int]bool{}}
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			number, kept := git.Renumber(l.Number, next)
			if l.Number = number; l.Kind == models.LineRemoved {
				t.removed = append(t.removed, l)
			} else if l.Kind == models.LineAdded && kept {
				t.added[number] = true
			}
		}
	}
	return t
}

func (t trace) isIn(h Hunk) bool {
	if h.Path != t.path || len(h.Lines) == 0 {
		return h.Path == t.path
	}
	return slices.ContainsFunc(h.Lines, func(l models.Line) bool {
		return l.Kind == models.LineAdded && t.added[l.Number] || l.Kind == models.LineRemoved &&
			slices.ContainsFunc(t.removed, func(gone models.Line) bool {
				return gone.Text == l.Text && h.StartLine <= gone.Number && gone.Number <= h.EndLine+1
			})
	})
}
