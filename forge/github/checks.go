package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"sotto/forge"
	"sotto/forge/internal/statuses"
	"sotto/forge/internal/transport"
)

// SetStatus sets a commit's status, with a description of at most 140 characters.
func (c *Client) SetStatus(ctx context.Context, ref forge.Ref, sha string, status forge.Status) error {
	const action = "set the status of %.10s on %s"
	if err := statuses.Check(sha, status); err != nil {
		return transport.Wrap(err, action, sha, ref)
	}
	rest := c.restFor(ref)
	row := &gh.RepoStatus{
		Context: &status.Name, State: gh.String(string(status.State)),
		Description: gh.String(statuses.Describe(status.Description, 140)),
	}
	if status.URL != "" {
		row.TargetURL = &status.URL
	}
	needs := "a status needs write access, with the permission Commit statuses: write or the classic scope repo:status"
	if c.config.JobToken {
		needs = "give the job `permissions: statuses: write` (Commit statuses: write)"
	}
	_, _, err := rest.Repositories.CreateStatus(ctx, ref.Owner, ref.Repo, sha, row)
	return transport.Wrap(advisePermission(ctx, rest, ref, err, needs), action, sha, ref)
}

// FailedChecks returns the statuses and check runs of a commit whose latest
// result is a failure. Each kind needs a right of its own, and a token that
// holds one of the two gets that kind.
func (c *Client) FailedChecks(ctx context.Context, ref forge.Ref, sha string) ([]forge.Check, error) {
	rest := c.restFor(ref)
	failed, statusErr := failedStatuses(ctx, rest, ref, sha)
	if statusErr != nil && !errors.Is(statusErr, forge.ErrDenied) {
		return nil, statusErr
	}
	runs, err := failedRuns(ctx, rest, ref, sha)
	hidden := errors.Is(err, forge.ErrDenied) || errors.Is(err, forge.ErrNotFound)
	switch {
	case err != nil && !hidden:
		return nil, err
	case hidden && statusErr != nil:
		return nil, fmt.Errorf("%w; to read checks, it also needs Checks: read or Commit statuses: read", statusErr)
	}
	checks := slices.Concat(failed, runs)
	slices.SortStableFunc(checks, func(a, b forge.Check) int { return strings.Compare(a.Name, b.Name) })
	return checks, nil
}

func failedStatuses(ctx context.Context, rest *gh.Client, ref forge.Ref, sha string) ([]forge.Check, error) {
	rows, err := list(func(page gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		latest, resp, err := rest.Repositories.GetCombinedStatus(ctx, ref.Owner, ref.Repo, sha, &page)
		if err != nil {
			return nil, nil, err
		}
		return latest.Statuses, resp, nil
	})
	var checks []forge.Check
	for _, row := range rows {
		if row.GetState() == "failure" || row.GetState() == "error" {
			checks = append(checks, forge.Check{Name: row.GetContext(), Summary: row.GetDescription()})
		}
	}
	return checks, transport.Wrap(err, "list the statuses of %.10s on %s", sha, ref)
}

func failedRuns(ctx context.Context, rest *gh.Client, ref forge.Ref, sha string) ([]forge.Check, error) {
	rows, err := list(func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		options := &gh.ListCheckRunsOptions{Filter: gh.String("latest"), ListOptions: page}
		latest, resp, err := rest.Checks.ListCheckRunsForRef(ctx, ref.Owner, ref.Repo, sha, options)
		if err != nil || latest == nil {
			return nil, resp, err
		}
		return latest.CheckRuns, resp, nil
	})
	if err != nil {
		return nil, transport.Wrap(err, "list the check runs of %.10s on %s", sha, ref)
	}
	var checks []forge.Check
	for _, row := range rows {
		if row.GetConclusion() != "failure" && row.GetConclusion() != "timed_out" {
			continue
		}
		output := row.GetOutput()
		check := forge.Check{Name: row.GetName(), Summary: strings.TrimSpace(output.GetTitle() + "\n" + output.GetSummary())}
		if output.GetAnnotationsCount() > 0 {
			if check.Annotations, err = annotations(ctx, rest, ref, row.GetID()); err != nil {
				return nil, err
			}
		}
		checks = append(checks, check)
	}
	return checks, nil
}

func annotations(ctx context.Context, rest *gh.Client, ref forge.Ref, run int64) ([]forge.Annotation, error) {
	rows, err := list(func(page gh.ListOptions) ([]*gh.CheckRunAnnotation, *gh.Response, error) {
		return rest.Checks.ListCheckRunAnnotations(ctx, ref.Owner, ref.Repo, run, &page)
	})
	var all []forge.Annotation
	for _, row := range rows {
		all = append(all, forge.Annotation{Path: row.GetPath(), Line: row.GetStartLine(), Message: row.GetMessage()})
	}
	return all, transport.Wrap(err, "list the annotations of check run %d on %s", run, ref)
}
