package publish

import (
	"context"

	"sotto/forge"
	"sotto/models"
)

// statusName is the name of sotto's status on a commit. Branch rules refer to it.
const statusName = "sotto"

// StatusOf shows a report's verdict as a commit's status. It has no address.
func StatusOf(r models.Report) forge.Status {
	status := forge.Status{State: forge.StateError, Description: r.Summary}
	switch {
	case r.Verdict == models.VerdictPass:
		status.State = forge.StateSuccess
	case r.Verdict == models.VerdictFail:
		status.State = forge.StateFailure
	case r.Skipped != "":
		status.State = forge.StatePending
	}
	return status
}

// Statuses is a forge that shows checks on commits.
type Statuses interface {
	SetStatus(ctx context.Context, ref forge.Ref, sha string, status forge.Status) error
}

// SetStatus sets sotto's status on a commit, even if ctx has ended: none may be
// left pending. If the account has no right to, that is a warning and no error.
func SetStatus(
	ctx context.Context, f Statuses, ref forge.Ref, head string, status forge.Status,
) (warning string, err error) {
	ctx, cancel := settling(ctx)
	defer cancel()
	status.Name = statusName
	if err = f.SetStatus(ctx, ref, head, status); forge.IsUnsupported(err) {
		return "no commit status was set: " + err.Error(), nil
	}
	return "", err
}
