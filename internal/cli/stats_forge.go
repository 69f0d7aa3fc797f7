package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/config"
	"sotto/internal/feedback/measure"
	"sotto/internal/feedback/outcome"
	"sotto/internal/pipeline/target"
)

func newMeter(s config.Settings, at account.Account) (*measure.Meter, error) {
	if s.CacheDir == "" {
		return nil, usageErrorf("there is no home folder to fetch into; set SOTTO_CACHE_DIR")
	}
	// Whoever asks is seldom the bot, so the setting comes before the token's own account.
	return &measure.Meter{
		Client: at.Client, Driver: at.Driver, Login: at.BotLogin, CacheDir: target.Repositories(s), CAFile: s.CAFile,
	}, nil
}

// forgeStats measures a repository's latest merges, with no database.
func (a *app) forgeStats(ctx context.Context, s config.Settings, address string, o statsOptions) error {
	at, err := a.forges(s).Scope(address)
	if err != nil {
		return err
	} else if at.Ref.Repo == "" {
		return usageErrorf("%s is an organisation or a user; give one of its repositories", at.Ref.Owner)
	}
	meter, err := newMeter(s, at.Account)
	if err != nil {
		return err
	}
	merged, err := at.Client.MergedPullRequests(ctx, at.Ref, o.since, o.limit+1)
	if err != nil {
		return blameSettings(err)
	}
	var warnings []string
	if len(merged) > o.limit {
		merged = merged[:o.limit]
		warnings = append(warnings,
			fmt.Sprintf("Of the merged pull requests, only the latest %d were read. --limit raises that, up to %d.", o.limit,
				maxPulls))
	}
	if o.sample > 0 {
		a.say("%s", strings.Join(warnings, "\n"))
		return a.sampleMerged(ctx, meter, merged, o.sample)
	}
	if meter.Login == "" {
		if meter.Login, err = at.Client.Login(ctx); err != nil {
			return blameSettings(fmt.Errorf("%w\nName the account that posted with --bot-login", err))
		}
	}
	pulls, failures := a.measureAll(ctx, meter, merged)
	if err := ctx.Err(); err != nil {
		return err
	}
	return a.printStats(pulls, slices.Concat(failures, warnings, meterWarnings(meter)), len(failures) == 0, o)
}

// measureAll returns the outcomes, the oldest first, and a line for each failure.
func (a *app) measureAll(
	ctx context.Context, meter *measure.Meter, merged []forge.PullRequest,
) (pulls []outcome.Pull, failures []string) {
	const sayEvery = 20
	for i, pr := range merged {
		if i%sayEvery == 0 {
			a.say("reading merged pull request %d of %d, for comments by %s", i+1, len(merged), meter.Login)
		}
		pull, reviewed, err := meter.Measure(ctx, pr)
		if errors.Is(err, forge.ErrRateLimited) || ctx.Err() != nil {
			failures = append(failures, fmt.Sprintf("%s and %d more are left out: %v", pr.Ref, len(merged)-i-1, err))
			break
		}
		if err != nil {
			failures = append(failures, fmt.Sprintf("%s is left out: %v", pr.Ref, err))
		} else if reviewed {
			pulls = append(pulls, pull)
		}
	}
	slices.SortStableFunc(pulls, func(a, b outcome.Pull) int { return a.Merged.Compare(b.Merged) })
	return pulls, failures
}

func meterWarnings(meter *measure.Meter) (warnings []string) {
	if err := meter.LookupErr(); err != nil {
		warnings = append(warnings, "Some resolved threads, dismissals or thumbs were not counted: "+err.Error())
	}
	if others := slices.Compact(slices.Sorted(slices.Values(meter.OtherAccounts))); len(others) > 0 {
		warnings = append(warnings,
			fmt.Sprintf("Only comments by %s count. There are some like sotto's by %.200s: --bot-login names the account.",
				meter.Login, strings.Join(others, ", ")))
	}
	return warnings
}
