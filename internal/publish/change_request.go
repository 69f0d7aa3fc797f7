package publish

import (
	"context"
	"slices"

	"sotto/forge"
	"sotto/internal/publish/marker"
	"sotto/internal/render"
	"sotto/models"
)

// A changeRequester is a forge on which a review can hold a pull request back.
type changeRequester interface {
	ChangeRequests(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	RequestChanges(ctx context.Context, ref forge.Ref, head, body string) error
	CanLiftChangeRequest(ctx context.Context, pr forge.PullRequest, login string) (bool, error)
	LiftChangeRequest(ctx context.Context, ref forge.Ref, id int64, why string) error
}

// requestsChanges reports whether policy wants changes requested while a finding is open.
func (p *poster) requestsChanges(f models.Finding) bool {
	wanted := func(at models.Place) bool { return p.Input.PolicyFor(at.Path).RequestChanges }
	return f.Severity == models.SeverityBlocker && !f.Lowered() && slices.ContainsFunc(f.Places(), wanted)
}

// updateChangeRequest leaves the pull request with one request for changes, or with none.
func (p *poster) updateChangeRequest(ctx context.Context, wanted bool) (warnings []string, err error) {
	all, err := p.forge.ChangeRequests(ctx, p.Pull.Ref)
	if err != nil {
		return nil, err
	}
	ours := marker.Own(all, p.Login, marker.KindBlock)
	if wanted && len(ours) == 0 {
		return p.requestChanges(ctx)
	}
	if wanted {
		ours = ours[1:]
	}
	for _, c := range ours {
		err := ignoreNotFound(p.forge.LiftChangeRequest(ctx, p.Pull.Ref, c.ID, "This request for changes no longer applies."))
		if forge.IsUnsupported(err) {
			warnings = append(warnings, "a request for changes could not be lifted: "+err.Error())
		} else if err != nil {
			return nil, err
		}
	}
	return warnings, nil
}

func (p *poster) requestChanges(ctx context.Context) (warnings []string, err error) {
	can, err := p.forge.CanLiftChangeRequest(ctx, p.Pull, p.Login)
	if err == nil && !can {
		return []string{"no changes were requested, since this account could not lift the request again"}, nil
	}
	if err == nil {
		m := marker.Marker{Kind: marker.KindBlock, Head: p.Pull.HeadSHA}
		err = p.forge.RequestChanges(ctx, p.Pull.Ref, p.Pull.HeadSHA, m.String()+"\n\n"+render.ChangeRequest())
	}
	if forge.IsUnsupported(err) {
		return []string{"no changes were requested: " + err.Error()}, nil
	}
	return nil, err
}
