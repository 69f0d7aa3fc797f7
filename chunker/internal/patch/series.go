package patch

import (
	"errors"
	"slices"

	"sotto/models"
)

// combine lists each file of the commits once. It also returns the commits,
// oldest first.
func combine(commits []*commit) ([]models.File, []*commit, error) {
	steps := stepsOf(commits)
	reverse := func() {
		slices.Reverse(steps)
		slices.Reverse(commits)
	}
	if newestFirst(commits) {
		reverse()
	}
	files, err := replay(steps)
	if err == nil || errors.Is(err, errTooManyCopies) {
		return files, commits, err
	}
	// Commits can be printed in either order, and dates do not always tell.
	reverse()
	if files, otherErr := replay(steps); otherErr == nil {
		return files, commits, nil
	}
	return nil, nil, err
}

// newestFirst reports whether the commits are a log whose dates do not rise.
func newestFirst(commits []*commit) bool {
	logged := slices.DeleteFunc(slices.Clone(commits), func(c *commit) bool { return !c.logged })
	if len(logged) < 2 {
		return false
	}
	rising := slices.IsSortedFunc(logged, func(a, b *commit) int { return a.date.Compare(b.date) })
	return !rising || logged[0].date.Equal(logged[len(logged)-1].date)
}

// stepsOf groups the entries that take effect together. Where diffs were
// joined with no message between them, a repeated path starts a new step.
func stepsOf(commits []*commit) [][]*entry {
	var steps [][]*entry
	lastStep := map[string]int{}
	for _, c := range commits {
		for i, e := range c.entries {
			if i == 0 || lastStep[e.Path] == len(steps) {
				steps = append(steps, nil)
			}
			lastStep[e.Path] = len(steps)
			steps[len(steps)-1] = append(steps[len(steps)-1], e)
		}
	}
	return steps
}
