//go:build real

package main

import (
	"testing"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/config"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/realgitea"
)

func TestTheDemosBotMaySetAStatus(t *testing.T) {
	gitea, err := realgitea.Start(t.Context(), t.TempDir(), realgitea.Options{})
	expect.NoError(t, err)
	defer gitea.Stop()
	pr, err := openPullRequest(t.Context(), gitea)
	expect.NoError(t, err)

	settings := config.Settings{GiteaURL: gitea.URL, GiteaToken: pr.bot.Token}
	at, err := account.Resolver{Settings: settings}.PullRequest(pr.url)
	expect.NoError(t, err)
	opened, err := at.Client.PullRequest(t.Context(), at.Ref)
	expect.NoError(t, err)
	expect.NoError(t, at.Client.SetStatus(t.Context(), at.Ref, opened.HeadSHA,
		forge.Status{Name: "sotto", State: forge.StateSuccess}))
}
