// Package secrets is the check that reports the credentials which a change brings in.
//
// The search itself is made when the change is opened, because its secrets are masked
// whether or not this check is on. The check applies the exceptions, and words the findings.
package secrets

import (
	"context"
	"slices"

	"sotto/internal/check"
	"sotto/internal/secret"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

const (
	// maxFindings bounds a report on a file that is full of keys.
	maxFindings = 200
	// messagePath stands for a commit's message where a finding needs a path.
	messagePath = "COMMIT_MSG"
)

// Check reports each secret once for each place that has it. The review merges those that have the same value.
type Check struct{}

// Source implements check.Check.
func (Check) Source() models.Source { return models.SourceSecrets }

// Run implements check.Check.
func (Check) Run(_ context.Context, in check.Input) (result check.Result, _ error) {
	if err := in.Secrets.Err; err != nil {
		result.Gap("The search for secrets was not complete: %v.", err)
	}
	leaks := slices.DeleteFunc(slices.Clone(in.Secrets.Leaks), func(l secret.Leak) bool {
		return in.Secrets.Config.Allows(l) || !in.Covers(pathOf(l)) || l.Certainty != secret.Certain && isSample(l.Path)
	})
	slices.SortStableFunc(leaks, func(a, b secret.Leak) int { return int(b.Certainty - a.Certainty) })
	if len(leaks) > maxFindings {
		result.Gap("The change has secrets in %d places, and only the first %d are listed.", len(leaks), maxFindings)
		leaks = leaks[:maxFindings]
	}
	for _, l := range leaks {
		result.Findings = append(result.Findings, finding(in, l))
	}
	return result, nil
}

func pathOf(l secret.Leak) string {
	if l.Path == "" {
		return messagePath
	}
	return l.Path
}

// isSample reports whether a file is of a kind that is full of made-up or public random values.
func isSample(path string) bool {
	return path != "" && !slices.Contains(
		[]pathkind.Kind{pathkind.Source, pathkind.Config, pathkind.CI, pathkind.Tooling}, pathkind.Of(path))
}
