package publish

import (
	"context"

	"sotto/forge"
	"sotto/internal/render"
	"sotto/models"
)

// A blocker is a forge on which a review can hold a pull request back.
type blocker interface {
	ChangeRequests(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	RequestChanges(ctx context.Context, ref forge.Ref, head, body string) error
	CanLiftChangeRequest(ctx context.Context, pr forge.PullRequest, login string) (bool, error)
	LiftChangeRequest(ctx context.Context, ref forge.Ref, id int64, why string) error
}

func (p *poster) blocks(c concern) bool {
	return c.Severity == models.SeverityBlocker && p.policy(c.Path).RequestChanges
}

// block leaves the pull request with one request for changes, or with none.
func (p *poster) block(ctx context.Context, wanted bool) (warnings []string, err error) {
	all, err := p.forge.ChangeRequests(ctx, p.Ref)
	if err != nil {
		return nil, err
	}
	ours := own(all, p.Login, kindBlock)
	if wanted && len(ours) == 0 {
		return p.requestChanges(ctx)
	}
	if wanted {
		ours = ours[1:]
	}
	for _, c := range ours {
		err := unlessGone(p.forge.LiftChangeRequest(ctx, p.Ref, c.ID, "This request for changes no longer applies."))
		if Barred(err) {
			warnings = append(warnings, "a request for changes could not be lifted: "+err.Error())
		} else if err != nil {
			return nil, err
		}
	}
	return warnings, nil
}

// Unblock lifts the account's request for changes, if it has one.
func Unblock(ctx context.Context, f Forge, ref forge.Ref, login string) (warnings []string, err error) {
	return newPoster(f, Request{Ref: ref, Login: login}).block(ctx, false)
}

func (p *poster) requestChanges(ctx context.Context) (warnings []string, err error) {
	can, err := p.forge.CanLiftChangeRequest(ctx, p.pull, p.Login)
	if err == nil && !can {
		return []string{"no changes were requested, since this account could not lift the request again"}, nil
	}
	if err == nil {
		err = p.forge.RequestChanges(ctx, p.Ref, p.Head, marker{Kind: kindBlock, Head: p.Head}.String()+"\n\n"+render.ChangeRequest())
	}
	if Barred(err) {
		return []string{"no changes were requested: " + err.Error()}, nil
	}
	return nil, err
}
