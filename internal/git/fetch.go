package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

const (
	fetchTimeout = 30 * time.Minute
	stallTimeout = 2 * time.Minute
)

var plainRef = regexp.MustCompile(`^[^-+\x00-\x20:*^][^\x00-\x20:*^]*$`)

// Fetch brings refs, such as "refs/pull/7/head", into a bare repository that is
// kept below cacheDir. The Repo resolves each of those names to the commit that
// was fetched, whatever other processes fetch later. A ref that the remote lacks
// is an ErrUnknownRevision.
func Fetch(ctx context.Context, cacheDir string, remote Remote, refs ...string) (_ *Repo, err error) {
	if err := remote.check(); err != nil {
		return nil, err
	}
	if len(refs) == 0 {
		return nil, errors.New("no refs to fetch")
	}
	for _, ref := range refs {
		if !plainRef.MatchString(ref) {
			return nil, fmt.Errorf("%w %q", ErrUnknownRevision, ref)
		}
	}
	dir, err := filepath.Abs(filepath.Join(cacheDir, digest(remote.URL)+".git"))
	var inUse io.Closer
	if err == nil {
		inUse, err = markInUse(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("make the repository cache: %w", err)
	}
	defer func() {
		if err != nil {
			inUse.Close()
		}
	}()
	unlock, err := lockToWrite(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer unlock()

	r := &Repo{original: runner{dir: dir, env: isolatedEnv(dir)}, fetched: map[string]string{}}
	if err := r.fetch(ctx, remote, refs); err != nil {
		return nil, fmt.Errorf("fetch %s: %w", remote.URL, err)
	}
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	r.inUse = inUse
	return r, nil
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// localRef is where a remote's ref is kept. A digest cannot clash as "a" does
// with "a/b", or with "A" where file names ignore case.
func localRef(ref string) string { return "refs/sotto/" + digest(ref) }

// lockToWrite makes the caller the one writer of a cached repository. Locking
// and unlocking both remove the objects that git began and did not finish. It
// would keep them for weeks, and a fetch that filled the disk would leave it full.
func lockToWrite(ctx context.Context, dir string) (unlock func(), err error) {
	release, err := lock(ctx, filepath.Join(dir, "sotto.flock"))
	if err != nil {
		return nil, fmt.Errorf("lock the cached repository: %w", err)
	}
	sweep := func() {
		for _, pattern := range []string{"objects/*/tmp_*", "objects/pack/.tmp-*"} {
			names, _ := fs.Glob(os.DirFS(dir), pattern) // The pattern is valid.
			for _, name := range names {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	}
	sweep()
	return func() { sweep(); release() }, nil
}

// lock waits for a lock that the system releases if this process dies.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	type result struct {
		unlock func()
		err    error
	}
	locked := make(chan result)
	go func() {
		unlock, err := lockedfile.MutexAt(path).Lock()
		select {
		case locked <- result{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case r := <-locked:
		return r.unlock, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *Repo) fetch(ctx context.Context, remote Remote, refs []string) error {
	removeLeftovers(r.original.dir, refs)
	err := r.transfer(ctx, remote, refs, "sha1")
	if gitSaid(err, "mismatched algorithms") {
		err = r.refetchAsSHA256(ctx, remote, refs)
	}
	if err != nil {
		return err
	}
	for _, ref := range refs {
		if r.fetched[ref], err = r.Resolve(ctx, localRef(ref)); err != nil {
			return err
		}
	}
	return nil
}

// refetchAsSHA256 starts the cache again for a remote with the longer object names.
func (r *Repo) refetchAsSHA256(ctx context.Context, remote Remote, refs []string) error {
	for _, name := range []string{"HEAD", "config", "packed-refs", "refs", "objects"} {
		if err := os.RemoveAll(filepath.Join(r.original.dir, name)); err != nil {
			return err
		}
	}
	return r.transfer(ctx, remote, refs, "sha256")
}

// transfer runs git fetch, first making a repository of that object format if
// there is none.
func (r *Repo) transfer(ctx context.Context, remote Remote, refs []string, format string) error {
	if _, err := r.original.run(ctx, "rev-parse", "--git-dir"); err != nil {
		if _, err := r.original.run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
			return err
		}
	}
	git, err := remote.runner(r.original.dir)
	if err != nil {
		return err
	}
	var refspecs []string
	for _, ref := range refs {
		refspecs = append(refspecs, "+"+ref+":"+localRef(ref))
	}
	_, err = git.run(ctx, fetchArgs(remote.URL, refspecs)...)
	return remote.explain(err)
}

// fetchArgs returns the arguments of a git fetch that brings the refspecs and nothing else.
func fetchArgs(from string, refspecs []string, flags ...string) []string {
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"}
	return slices.Concat(fetch, flags, []string{"--", from}, refspecs)
}

// removeLeftovers removes the locks of a git that was killed. If one stays, git
// names it in its error.
func removeLeftovers(dir string, refs []string) {
	names := []string{"config", "HEAD", "packed-refs"}
	for _, ref := range refs {
		names = append(names, localRef(ref))
	}
	for _, name := range names {
		_ = os.Remove(filepath.Join(dir, name+".lock"))
	}
}

// FetchCommit makes sure that a fetched repository has a commit, given by its full name,
// which no branch need hold. It reports false if the remote no longer gives it out.
func (r *Repo) FetchCommit(ctx context.Context, remote Remote, commit string) (bool, error) {
	if !objectName.MatchString(commit) {
		return false, nil
	}
	if found, err := r.resolveIfAny(ctx, commit); found != "" || err != nil {
		return found != "", err
	}
	unlock, err := lockToWrite(ctx, r.original.dir)
	if err != nil {
		return false, err
	}
	defer unlock()
	git, err := remote.runner(r.original.dir)
	if err != nil {
		return false, err
	}
	_, err = git.run(ctx, fetchArgs(remote.URL, []string{commit}, "--no-auto-maintenance")...)
	switch {
	case err == nil:
		found, err := r.resolveIfAny(ctx, commit)
		return found != "", err
	case gitSaid(err, "not our ref"), gitSaid(err, "unadvertised object"):
		return false, nil
	}
	return false, fmt.Errorf("fetch commit %.10s: %w", commit, remote.explain(err))
}
