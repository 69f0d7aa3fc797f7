package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"sotto/internal/account"
	"sotto/internal/config"
	"sotto/internal/pipeline/target"
	"sotto/internal/store"
)

// lessonsName returns the name that a target's repository has its lessons
// under, or "" for a patch outside any. A clone from a configured forge shares
// its pull requests' name. Any other is "local/NAME-HASH", by its remote or,
// without one, its folder.
func (a *app) lessonsName(ctx context.Context, s config.Settings, t *target.Target) (string, error) {
	if t.PullRequest != nil {
		return store.Name{Forge: t.Driver.Kind, Ref: t.PullRequest.Ref}.Repository(), nil
	}
	origin, err := t.Origin(ctx)
	if err != nil || origin.Dir == "" {
		return "", err
	}
	place := filepath.ToSlash(origin.Dir)
	if u, err := url.Parse(origin.URL); err == nil && u.Host != "" {
		at, err := a.forges(s).Scope(origin.URL)
		if err != nil && !errors.Is(err, account.ErrSettings) {
			return "", err
		} else if at.Ref.Repo != "" {
			return store.Name{Forge: at.Kind, Ref: at.Ref}.Repository(), nil
		}
		place = strings.ToLower(u.Hostname() + u.Path) // SSH and HTTPS differ in the rest.
	}
	place = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(place, "/"), ".git"), "/")
	sum := sha256.Sum256([]byte(place))
	return strings.ToLower(fmt.Sprintf("local/%s-%x", path.Base(place), sum[:6])), nil
}

// repositoryArgument reads the argument of sotto learned: a repository's address, or its
// name in the list. Without one it returns "", which stands for all.
func (a *app) repositoryArgument(s config.Settings, args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	name := strings.ToLower(strings.Trim(args[0], "/"))
	if kind, _ := account.KindOf(name); kind != "" || strings.HasPrefix(name, "local/") {
		return name, nil
	} else if !strings.Contains(name, ":") {
		return "", usageErrorf(
			"%q is not a command or a repository; give its address, or its name in the list, such as gitea/team/app", args[0])
	}
	at, err := a.forges(s).Scope(args[0])
	if err != nil {
		return "", err
	} else if at.Ref.Repo == "" {
		return "", usageErrorf("%s is an owner, and lessons belong to a repository", at.Ref.Owner)
	}
	return store.Name{Forge: at.Kind, Ref: at.Ref}.Repository(), nil
}
