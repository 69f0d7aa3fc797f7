package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/config"
	"sotto/internal/publish"
)

const forgeLimit = 15 * time.Second

func checkForges(ctx context.Context, s config.Settings, getenv func(string) string) []Check {
	settings, err := s.Forges(getenv)
	var accounts []account.Account
	if err == nil {
		accounts, err = account.Configured(settings)
	}
	if err != nil {
		return []Check{
			topicForge.misset(advice(err.Error(), "correct the forge's address and token; see `sotto help settings`")),
		}
	}
	if len(accounts) == 0 {
		return []Check{
			topicForge.skipped(
				"none is set up; to post reviews, set SOTTO_GITHUB_TOKEN, or SOTTO_GITEA_URL and SOTTO_GITEA_TOKEN"),
		}
	}
	return each(accounts, func(account account.Account) Check { return checkAccount(ctx, settings, account) })
}

func checkAccount(ctx context.Context, settings account.Settings, a account.Account) Check {
	prefix := "SOTTO_" + strings.ToUpper(a.Kind)
	if !a.HasToken {
		return topicForge.warning("there is no token for "+a.URL+
			", so it was not called, and sotto can neither post there nor read what is private",
			"set "+prefix+"_TOKEN")
	}
	ctx, cancel := context.WithTimeout(ctx, forgeLimit)
	defer cancel()
	// Opening any address connects to nothing, and gives the account that a review would fall back on.
	target, err := account.Open(settings, a.URL+"/owner/repo/pull/1")
	var login string
	if err == nil {
		login, err = publish.Identify(ctx, a.Client, target.BotLogin)
	}
	address := "check " + prefix + "_URL, with any sub-path, and that the forge can be reached from here"
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return topicForge.fault(fmt.Sprintf("%s did not answer in %v", a.URL, forgeLimit), address)
	case errors.Is(err, forge.ErrNotFound):
		return topicForge.misset(a.URL+" does not have the forge's API", address)
	case errors.Is(err, forge.ErrDenied), errors.Is(err, forge.ErrNoIdentity):
		return topicForge.misset(advice(err.Error(), "check "+prefix+"_TOKEN, or set SOTTO_BOT_LOGIN"))
	case err != nil:
		return topicForge.fault(advice(err.Error(), address))
	case settings.BotLogin != "" && !strings.EqualFold(login, target.BotLogin):
		return topicForge.warning(fmt.Sprintf("the token for %s belongs to %s, but bot_login is %s", a.URL, login,
			target.BotLogin),
			"use the bot's own token, or remove bot_login")
	}
	return topicForge.ok("%s takes the token; reviews are posted as %s", a.URL, login)
}
