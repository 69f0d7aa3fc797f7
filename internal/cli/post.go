package cli

import (
	"context"
	"errors"
	"fmt"

	"sotto/forge"
	"sotto/internal/config"
	"sotto/internal/forges"
	"sotto/internal/publish"
	"sotto/internal/target"
	"sotto/models"
)

// A poster is an account on a pull request's forge.
type poster struct {
	forges.Target
	login string
}

// reviewAndPost takes the head's status from pending to its end, whatever
// happens. A review of some paths alone can fail the status, but not pass it.
// A report that was made is returned even beside an error.
func (a *app) reviewAndPost(ctx context.Context, s config.Settings, t *target.Target, o reviewOptions, p poster) (models.Report, error) {
	whole, warned := len(o.paths) == 0, false
	set := func(status forge.Status) error {
		if warned || !whole && status.State != forge.StateFailure {
			return nil
		}
		warning, err := publish.SetStatus(ctx, p.Client, p.Ref, t.PullRequest.HeadSHA, status)
		if warned = warning != ""; warned {
			a.say("%s", warning)
		}
		return err
	}
	if err := set(forge.Status{State: forge.StatePending, Description: "Reviewing."}); err != nil {
		a.say("%v", err)
	}
	report, err := a.report(ctx, s, t, o)
	status := forge.Status{State: forge.StateError, Description: "The review was not finished."}
	if err == nil {
		var result publish.Result
		if result, err = a.post(ctx, p, t, report); err == nil {
			report, status = result.Report, result.Status
		}
	}
	return report, errors.Join(err, set(status))
}

func (a *app) post(ctx context.Context, p poster, t *target.Target, report models.Report) (publish.Result, error) {
	if err := ctx.Err(); err != nil {
		return publish.Result{}, err
	}
	result, err := publish.Post(ctx, p.Client, publish.NewRequest(*t.PullRequest, p.login, t.Input, report))
	if errors.Is(err, publish.ErrHeadMoved) {
		return result, fmt.Errorf("%w\nThis review was not posted. The next will ask the model only about what changed", err)
	} else if err != nil {
		return result, err
	}
	for _, warning := range result.Warnings {
		a.say("%s", warning)
	}
	a.say("inline comments: %d posted, %d already there, %d moved to the summary, %d marked fixed\n%s",
		result.Posted, result.AlreadyThere, result.MovedToSummary, result.Fixed, result.SummaryURL)
	return result, nil
}
