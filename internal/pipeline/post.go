package pipeline

import (
	"context"

	"sotto/forge"
	"sotto/internal/publish"
	"sotto/models"
)

// Posted says what a pull request shows after [Post].
type Posted struct {
	publish.Result
	// Status shows the verdict. The caller sets it, with [SetStatus].
	Status forge.Status
	// Ignored holds all the findings that writers have had ignored in the pull request.
	Ignored []models.Finding
}

// Post puts a result on the request's pull request. The error may be publish.ErrHeadMoved.
func Post(ctx context.Context, req Request, result Result) (Posted, error) {
	first, err := post(ctx, req, result)
	if err != nil || !first.Outdated {
		return first, err
	}
	// Another run posted at the same time, and its findings count too.
	if result, err = Refresh(ctx, req, first.Report); err != nil {
		return Posted{}, err
	}
	second, err := post(ctx, req, result)
	second.AlreadyThere = max(second.AlreadyThere-first.Posted, 0)
	second.Posted, second.Fixed = first.Posted+second.Posted, first.Fixed+second.Fixed
	return second, err
}

func post(ctx context.Context, req Request, result Result) (Posted, error) {
	t := req.Target
	others, err := req.Destination.othersWithHead(ctx, t.PullRequest.HeadSHA)
	if err != nil {
		return Posted{}, err
	}
	posting := publish.Request{
		Pull: *t.PullRequest, Login: req.Destination.Login, Input: t.Input, Report: result.Report, History: result.History,
		DiffURL: t.Driver.DiffURL(*t.PullRequest),
	}
	for _, pr := range others {
		posting.Sharing = append(posting.Sharing, pr.Ref.Number)
	}
	done, err := publish.Post(ctx, req.Destination.Client, posting)
	if err != nil {
		return Posted{}, err
	}
	posted := Posted{Result: done, Status: publish.VerdictStatus(done.Report)}
	posted.Status.URL = done.SummaryURL
	posted.Warnings = append(posted.Warnings, result.Warnings...)
	posted.Ignored = result.History.Ignored(done.Report, t.Input.Change)
	return posted, nil
}
