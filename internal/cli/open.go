package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"sotto/chunker"
	"sotto/internal/account"
	"sotto/internal/check/lint"
	"sotto/internal/config"
	"sotto/internal/pipeline/target"
)

// forges returns the way to the accounts that the settings and the environment give.
func (a *app) forges(s config.Settings) account.Resolver {
	return account.Resolver{Settings: s, Getenv: a.getenv}
}

// pullRequestOf returns the pull request to review. It has no Client if the target is not one.
func (a *app) pullRequestOf(s config.Settings, o reviewOptions) (at account.Location, err error) {
	if !account.IsURL(o.target) && !o.post {
		return at, nil
	}
	inJob := true
	if o.target != "" {
		at, err = a.forges(s).PullRequest(o.target)
	} else {
		at, inJob, err = a.forges(s).FromJob()
	}
	switch {
	case err != nil:
		return at, err
	case !inJob:
		return at, usageErrorf("--post needs a pull request's URL, except in a GitHub or Gitea Actions job")
	case o.post && !at.HasToken:
		return at, usageErrorf("--post needs a token: set %s", account.TokenSettings())
	}
	return at, nil
}

// open returns the target with its policy, and with what the flags add to it.
func (a *app) open(
	ctx context.Context, s config.Settings, o reviewOptions, at account.Location,
) (t *target.Target, err error) {
	switch {
	case at.Client != nil:
		t, err = target.PullRequest(ctx, at.Client, at.Driver, at.Ref, s)
	case o.uncommitted:
		t, err = target.Uncommitted(ctx)
	case o.staged:
		t, err = target.Staged(ctx)
	default:
		t, err = target.Local(ctx, o.target, a.stdin)
	}
	if err != nil {
		return nil, err
	}
	if t.Notice != "" {
		a.say("%s", t.Notice)
	}
	if err = t.Configure(ctx, s); err == nil {
		err = limitToPaths(t, o.paths)
	}
	for _, name := range o.lint {
		if err == nil {
			err = a.addDiagnostics(t, name)
		}
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// limitToPaths limits the review to some paths. Each is read from the working
// directory, as git would, or else as a pattern from the repository's root.
func limitToPaths(t *target.Target, paths []string) error {
	changed := t.Paths()
	for _, path := range paths {
		var patterns []string
		if rel, ok := fromRoot(t.Root(), path); ok {
			patterns = append(patterns, target.Literal(rel))
		}
		patterns = append(patterns, target.Literal(path), filepath.ToSlash(path))
		i := slices.IndexFunc(patterns, func(pattern string) bool {
			return slices.ContainsFunc(changed, func(file string) bool { return chunker.Match([]string{pattern}, file) })
		})
		if i < 0 && len(changed) > 0 {
			return usageErrorf("--path %s matches no file of the change; --plan lists them", path)
		}
		t.Input.Only = append(t.Input.Only, patterns[max(i, 0)])
	}
	return nil
}

// fromRoot returns a path as seen from the top of the work tree, if it is inside.
func fromRoot(root, path string) (string, bool) {
	dir, err := os.Getwd()
	if err == nil { // Git's root has no links in it, but the working directory may.
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil || root == "" {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	} else if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	rel, err := filepath.Rel(root, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// addDiagnostics adds the results in a --lint file to the target, or says why there are none.
func (a *app) addDiagnostics(t *target.Target, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return usageErrorf("--lint: %w", err)
	}
	defer file.Close()
	results, err := lint.Read(file, t.Paths())
	if err != nil {
		return usageErrorf("--lint %s: %w", name, err)
	}
	if results.WhyNone != "" {
		a.say("--lint %s gave no result: %s", name, results.WhyNone)
	}
	t.Input.Diagnostics = append(t.Input.Diagnostics, results.Diagnostics...)
	return nil
}
