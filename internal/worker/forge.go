package worker

import (
	"context"
	"sync/atomic"

	"sotto/forge"
	"sotto/internal/forges"
	"sotto/internal/publish"
)

// A Forge is an account that remembers its name.
type Forge struct {
	forges.Account
	login atomic.Value
}

// Identify asks the forge whose token this is.
func (f *Forge) Identify(ctx context.Context) (string, error) {
	login, err := publish.Identify(ctx, f.Client, f.Target(forge.Ref{}).BotLogin)
	if err == nil {
		f.login.Store(login)
	}
	return login, err
}

// KnownLogin returns the account's name, or "" if the forge has yet to say it.
func (f *Forge) KnownLogin() string {
	login, _ := f.login.Load().(string)
	return login
}

// Login returns the account's name, and asks the forge if it must.
func (f *Forge) Login(ctx context.Context) (string, error) {
	if login := f.KnownLogin(); login != "" {
		return login, nil
	}
	return f.Identify(ctx)
}

// silent is a forge in shadow mode. It swallows the small writes; the job
// itself leaves out posting a report.
type silent struct{ forges.Client }

func (silent) SetStatus(context.Context, forge.Ref, string, forge.Status) error { return nil }

func (silent) React(context.Context, forge.Ref, forge.Comment, string) error { return nil }

func (silent) Reply(context.Context, forge.Ref, string, forge.Comment, string) error { return nil }
