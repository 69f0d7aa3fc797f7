package cli

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/config"
	"sotto/internal/eval"
	"sotto/internal/eval/export"
	"sotto/internal/feedback/measure"
	"sotto/internal/feedback/outcome"
)

// maxFailuresInARow is how many pull requests in a row may fail before a sample gives up.
const maxFailuresInARow = 10

// A candidate is a merged pull request that may be drawn.
type candidate struct {
	name string
	read func() (eval.Case, error)
}

func (a *app) sampleMerged(ctx context.Context, meter *measure.Meter, merged []forge.PullRequest, size int) error {
	var all []candidate
	for _, pr := range merged {
		all = append(all, candidate{pr.Ref.String(), func() (eval.Case, error) { return export.Unlabelled(ctx, meter, pr) }})
	}
	return a.drawSample(ctx, all, size)
}

// sampleStored draws from the database, which holds no whole diffs: those come from the forges.
func (a *app) sampleStored(ctx context.Context, s config.Settings, pulls []outcome.Pull, size int) error {
	accounts, err := a.forges(s).Configured()
	if err != nil {
		return err
	}
	var all []candidate
	for _, p := range pulls {
		name := p.Name()
		at := slices.IndexFunc(accounts, func(acct account.Account) bool { return acct.Kind == name.Forge })
		if at < 0 {
			return usageErrorf("the diffs of %s are on a forge that is not configured; "+
				"run this with the server's settings, or give --repository", p.Repository)
		}
		meter, err := newMeter(s, accounts[at])
		if err != nil {
			return err
		}
		all = append(all, candidate{name.String(), func() (eval.Case, error) {
			pr, err := accounts[at].Client.PullRequest(ctx, name.Ref)
			if err != nil {
				return eval.Case{}, err
			}
			return export.Unlabelled(ctx, meter, pr)
		}})
	}
	return a.drawSample(ctx, all, size)
}

// drawSample prints each case as it is made. Another takes the place of one that fails.
func (a *app) drawSample(ctx context.Context, all []candidate, size int) error {
	if len(all) == 0 {
		return usageErrorf("there is no merged pull request to draw from")
	}
	printed, inARow, failed := 0, 0, false
	for _, i := range rand.Perm(len(all)) {
		if printed == size || inARow == maxFailuresInARow || ctx.Err() != nil {
			break
		}
		c, err := all[i].read()
		if err != nil {
			a.say("%s is left out: %v", all[i].name, err)
			if !errors.Is(err, export.ErrNoCase) {
				inARow++
				failed = true
			}
			continue
		}
		if err := eval.Write(a.stdout, []eval.Case{c}); err != nil {
			return err
		}
		printed++
		inARow = 0
	}
	a.say("drew %d of %d merged pull requests\nsotto eval takes them once each \"expected\" lists the defects, or is "+
		"[] for a clean change", printed, len(all))
	if err := ctx.Err(); err != nil {
		return err
	} else if failed || printed == 0 {
		return exitIncomplete
	}
	return nil
}
