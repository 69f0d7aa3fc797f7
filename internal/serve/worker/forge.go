package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/publish"
)

// A Forge is an account that remembers its name.
type Forge struct {
	account.Account
	login atomic.Value
}

// Identify asks the forge whose token this is.
func (f *Forge) Identify(ctx context.Context) (string, error) {
	login, err := publish.Identify(ctx, f.Client, f.BotLogin)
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

// lacks reports whether an error means that something is not there. A proxy can
// say the same of everything while its forge restarts.
func (f *Forge) lacks(ctx context.Context, err error) bool {
	if !errors.Is(err, forge.ErrNotFound) {
		return false
	}
	_, err = f.Identify(ctx)
	return err == nil
}

type threadLister interface {
	ThreadResolvers(ctx context.Context, ref forge.Ref) (map[int64]string, error)
}

// resolvedThreads returns a digest of the threads that others have resolved, or "" for none.
func resolvedThreads(ctx context.Context, client threadLister, ref forge.Ref, login string) (string, error) {
	resolvers, err := client.ThreadResolvers(ctx, ref)
	if err != nil && !forge.IsUnsupported(err) {
		return "", err
	}
	maps.DeleteFunc(resolvers, func(_ int64, by string) bool { return strings.EqualFold(by, login) })
	if len(resolvers) == 0 {
		return "", nil
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, resolvers))), nil
}

// silent is a forge in shadow mode. It swallows the small writes; the job
// itself leaves out posting a report.
type silent struct{ account.Client }

func (silent) SetStatus(context.Context, forge.Ref, string, forge.Status) error { return nil }

func (silent) LiftChangeRequest(context.Context, forge.Ref, int64, string) error { return nil }

func (silent) React(context.Context, forge.Ref, forge.Comment, string) error { return nil }

func (silent) Reply(context.Context, forge.Ref, string, forge.Comment, string) error { return nil }
