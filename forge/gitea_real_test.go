//go:build real

package forge_test

import (
	"testing"

	"sotto/forge"
	"sotto/forge/gitea"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
)

func TestGiteaScopes(t *testing.T) {
	bed := forgebed.NewGitea(t, forgebed.Options{})
	ctx, pr := t.Context(), openEdit(bed)
	token, err := bed.Gitea.AddToken(ctx, bed.GiteaUser(bed.BotLogin), "write:repository")
	expect.NoError(t, err)
	client, err := gitea.New(gitea.Config{URL: bed.URL, Token: token, Login: bed.BotLogin})
	expect.NoError(t, err)
	_, err = client.Login(ctx)
	wantError(t, err, forge.ErrNoIdentity, "SOTTO_BOT_LOGIN")
	_, err = client.CreateComment(ctx, pr.Ref, "summary")
	wantError(t, err, forge.ErrDenied, "write:issue")

	pr.LeavePending(token, "a.txt", 10, "leftover")
	_, err = client.CreateReview(ctx, pr.Ref, reviewOf(pr, on(30, "fresh")))
	expect.NoError(t, err)
	expect.Equal(t, "published", inline(t, bed.Other, pr), []string{"sotto-bot a.txt:30 fresh"})
}

func TestGiteaAdministratorKeepsOthersDrafts(t *testing.T) {
	bed := forgebed.NewGitea(t, forgebed.Options{})
	pr := openEdit(bed)
	pr.LeavePending(bed.OtherToken, "a.txt", 10, "a person's draft")
	_, err := bed.Client(bed.Gitea.Admin.Token).CreateReview(t.Context(), pr.Ref, reviewOf(pr, on(30, "fresh")))
	expect.NoError(t, err)
	expect.Equal(t, "the person's pending reviews", pendingFor(bed, bed.OtherToken), 1)
}
