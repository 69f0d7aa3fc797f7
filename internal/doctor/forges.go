package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sotto/forge"
	"sotto/internal/config"
	"sotto/internal/forges"
	"sotto/internal/publish"
)

const forgeLimit = 15 * time.Second

func checkForges(ctx context.Context, s config.Settings, getenv func(string) string) []Check {
	settings, err := s.Forges(getenv)
	var accounts []forges.Account
	if err == nil {
		accounts, err = forges.Configured(settings)
	}
	if err != nil {
		return []Check{topicForge.misset(advice(err.Error(), "correct the forge's address and token; see `sotto help settings`"))}
	}
	if len(accounts) == 0 {
		return []Check{topicForge.skipped("none is set up; to post reviews, set SOTTO_GITHUB_TOKEN, or SOTTO_GITEA_URL and SOTTO_GITEA_TOKEN")}
	}
	return each(accounts, func(account forges.Account) Check { return checkAccount(ctx, settings, account) })
}

func checkAccount(ctx context.Context, settings forges.Settings, account forges.Account) Check {
	prefix := "SOTTO_" + strings.ToUpper(account.Kind)
	if !account.HasToken {
		return topicForge.warning("there is no token for "+account.URL+", so it was not called, and sotto can neither post there nor read what is private",
			"set "+prefix+"_TOKEN")
	}
	ctx, cancel := context.WithTimeout(ctx, forgeLimit)
	defer cancel()
	// Opening any address connects to nothing, and gives the account that a review would fall back on.
	target, err := forges.Open(settings, account.URL+"/owner/repo/pull/1")
	var login string
	if err == nil {
		login, err = publish.Identify(ctx, account.Client, target.BotLogin)
	}
	address := "check " + prefix + "_URL, with any sub-path, and that the forge can be reached from here"
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return topicForge.fault(fmt.Sprintf("%s did not answer in %v", account.URL, forgeLimit), address)
	case errors.Is(err, forge.ErrNotFound):
		return topicForge.misset(account.URL+" does not have the forge's API", address)
	case errors.Is(err, forge.ErrDenied), errors.Is(err, forge.ErrNoIdentity):
		return topicForge.misset(advice(err.Error(), "check "+prefix+"_TOKEN, or set SOTTO_BOT_LOGIN"))
	case err != nil:
		return topicForge.fault(advice(err.Error(), address))
	case settings.BotLogin != "" && !strings.EqualFold(login, target.BotLogin):
		return topicForge.warning(fmt.Sprintf("the token for %s belongs to %s, but bot_login is %s", account.URL, login, target.BotLogin),
			"use the bot's own token, or remove bot_login")
	}
	return topicForge.ok("%s takes the token; reviews are posted as %s", account.URL, login)
}
