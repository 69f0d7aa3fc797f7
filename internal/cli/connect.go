package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/config"
	"sotto/internal/render"
	"sotto/internal/serve/connect"
)

func (a *app) connectCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "connect URL",
		Short: "Make or repair the webhook of a repository or an organisation",
		Long: `Point a repository's or an organisation's webhook at a running sotto serve, check the
bot's rights, and see a test delivery arrive.

Run it with the server's settings and SOTTO_PUBLIC_URL. It asks for a token that may
manage webhooks, or takes SOTTO_ADMIN_TOKEN. That token is used once and not stored.

Exit codes: 0 connected; 2 a setting, a token or the bot's rights are wrong; 3 the server
or the forge did not answer, or no delivery arrived.`,
		Example: `  sotto connect https://git.example.com/team/app
  sotto connect https://github.com/team --public-url https://sotto.example.com`,
		Args: needs(1, "the URL of a repository or an organisation"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.settings(cmd)
			if err != nil {
				return err
			}
			return blameSettings(a.connect(cmd.Context(), s, args[0], timeout))
		},
	}
	cmd.Flags().DurationVar(&timeout, "wait", 20*time.Second, "How long to wait for the test delivery.")
	settingFlags(cmd.Flags(), "public_url")
	return cmd
}

func (a *app) connect(ctx context.Context, s config.Settings, address string, timeout time.Duration) error {
	bot, err := a.forges(s).Scope(address)
	switch {
	case err != nil:
		return err
	case s.PublicURL == "":
		return usageErrorf("set SOTTO_PUBLIC_URL to the address at which the forge reaches sotto serve")
	case s.WebhookSecret == "":
		return usageErrorf("set SOTTO_WEBHOOK_SECRET to the server's")
	case !bot.HasToken:
		return usageErrorf("set %s to the bot's token, so that its rights can be checked", account.TokenSettings())
	}
	token, err := a.adminToken(s, bot.Account)
	if err != nil {
		return err
	}
	admin, err := bot.ClientWithToken(token)
	if err != nil {
		return err
	}
	client, err := s.HTTPClient()
	if err != nil {
		return err
	}
	return connect.Connection{
		Driver: bot.Driver, Bot: bot.Client, BotLogin: bot.BotLogin, Admin: admin, Scope: bot.Ref,
		Hook:       forge.Hook{URL: s.WebhookURL(), Secret: s.WebhookSecret},
		HTTPClient: client, Wait: timeout,
		Say: func(format string, args ...any) { fmt.Fprintln(a.stdout, render.Plain(fmt.Sprintf(format, args...))) },
	}.Make(ctx)
}

func (a *app) adminToken(s config.Settings, at account.Account) (string, error) {
	if s.AdminToken != "" {
		return s.AdminToken, nil
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return "", usageErrorf("set SOTTO_ADMIN_TOKEN to a token that may manage webhooks on %s", at.URL)
	}
	keys := struct {
		io.Reader
		io.Writer
	}{a.stdin, a.stderr}
	// In raw mode Ctrl-C is read as a key, so the terminal's echo is always put back.
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", fmt.Errorf("read the token: %w", err)
	}
	typed, err := term.NewTerminal(keys, "").ReadPassword("An admin's token for " + at.URL + ": ")
	_ = term.Restore(int(os.Stdin.Fd()), before)
	if typed = strings.TrimSpace(typed); err != nil || typed == "" {
		return "", usageErrorf("no token was given")
	}
	return typed, nil
}
