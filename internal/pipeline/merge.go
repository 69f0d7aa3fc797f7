package pipeline

import (
	"context"
	"slices"

	"sotto/internal/check"
	"sotto/models"
	"sotto/review"
)

// dropMerged takes out of a check's result what it also finds in a branch that is being merged. That is in the
// branch's history already, so refusing the merge's commit would keep nothing out. What only the two sides
// together break, or what was added while the merge was resolved, stays.
func (c *checkRun) dropMerged(ctx context.Context, in check.Input, reviewInput review.Input) {
	if len(c.result.Findings) == 0 && len(c.result.Dependencies.Changes) == 0 || c.Source() == models.SourceSecrets {
		return // The search for secrets allows for a merge itself.
	}
	for _, diff := range in.Diff.Merged(ctx) {
		var err error
		if in.Change, err = diff.Change(ctx); err != nil {
			continue // Nothing is dropped, which errs on the safe side.
		}
		in.Diff = diff
		theirs := checkRun{Check: c.Check}
		theirs.run(ctx, in, reviewInput)
		c.result.Findings = slices.DeleteFunc(c.result.Findings, func(f models.Finding) bool {
			return slices.ContainsFunc(theirs.result.Findings, func(other models.Finding) bool { return within(f, other) })
		})
		c.result.Dependencies = without(c.result.Dependencies, theirs.result.Dependencies)
	}
}

// within reports whether a finding says what another does, in no further file.
func within(f, other models.Finding) bool {
	return f.Key == other.Key && f.Code == other.Code && !slices.ContainsFunc(f.Places(), func(at models.Place) bool {
		return !slices.ContainsFunc(other.Places(), func(known models.Place) bool { return known.Path == at.Path })
	})
}

// without returns the changes to dependencies that another list does not have.
func without(all, theirs models.Dependencies) (rest models.Dependencies) {
	listed := map[models.DependencyKind]int{}
	rest.Changes = slices.DeleteFunc(all.Changes, func(c models.DependencyChange) bool {
		return slices.ContainsFunc(theirs.Changes, func(other models.DependencyChange) bool {
			return c.Path == other.Path && c.Name == other.Name && c.To == other.To
		})
	})
	for _, c := range rest.Changes {
		listed[c.Kind]++
	}
	// Either list may have been cut short.
	rest.Major = max(listed[models.DependencyMajor], all.Major-theirs.Major)
	rest.Added = max(listed[models.DependencyAdded], all.Added-theirs.Added)
	rest.Removed = max(listed[models.DependencyRemoved], all.Removed-theirs.Removed)
	return rest
}
