package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"time"

	"sotto/chunker"
	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/check/lint"
	"sotto/internal/config"
	"sotto/internal/git"
	"sotto/models"
)

// fetchAttempts allows for a forge whose git ref lags behind its API, and for a
// push during the fetch.
const fetchAttempts = 4

// A Forge is what reading a pull request needs of one.
type Forge interface {
	PullRequest(ctx context.Context, ref forge.Ref) (forge.PullRequest, error)
	Remote(ctx context.Context, ref forge.Ref) (forge.Remote, error)
	Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error)
	FailedChecks(ctx context.Context, ref forge.Ref, sha string) ([]forge.Check, error)
	HasMergedBy(ctx context.Context, ref forge.Ref, author string) (bool, error)
}

// PullRequest fetches a pull request at the head that its forge now reports.
func PullRequest(
	ctx context.Context, client Forge, driver *account.Driver, ref forge.Ref, s config.Settings,
) (*Target, error) {
	if s.CacheDir == "" {
		return nil, fmt.Errorf("%w: there is no home folder to fetch into; set SOTTO_CACHE_DIR", ErrInput)
	}
	pr, repo, remote, err := fetch(ctx, client, ref, driver.HeadRef(ref.Number), s)
	if err != nil {
		return nil, err
	}
	t, err := fromRepo(ctx, repo, func(ctx context.Context) (*git.Diff, error) {
		return repo.Between(ctx, "refs/heads/"+pr.BaseBranch, pr.HeadSHA)
	})
	if err != nil {
		return nil, err
	}
	if pr.Merged && len(t.Input.Change.Files) == 0 {
		t.Close()
		return nil, fmt.Errorf("%w: %s is already merged; review its commits as a range in a clone", ErrInput, pr.Ref)
	}
	t.PullRequest, t.Driver, t.remote = &pr, driver, remote
	t.Input.Change.Title, t.Input.Change.Description, t.Input.Subjects = pr.Title, pr.Body, nil
	t.Input.Repository = fmt.Sprintf("%s %s/%s %s", driver.Kind, pr.Ref.Owner, pr.Ref.Repo, driver.RepositoryURL(pr))
	t.Subject = config.Subject{Author: pr.Author, Labels: pr.Labels, Newcomer: newcomer(ctx, client, pr)}

	// The issue and the checks only add context, and a token may lack the right to them.
	if number := linkedIssue(pr, driver.IssuesURL(pr)); number > 0 {
		if issue, err := client.Issue(ctx, forge.Ref{Owner: pr.Ref.Owner, Repo: pr.Ref.Repo, Number: number}); err == nil {
			t.Input.Change.Issue = issue.Title + "\n" + issue.Body
		}
	}
	if checks, err := client.FailedChecks(ctx, pr.Ref, pr.HeadSHA); err == nil {
		t.Input.Diagnostics = lint.FromChecks(checks, t.Paths())
	}
	return t, nil
}

// Since returns what changed from an earlier commit of a pull request to its head.
// It reports false if the forge no longer has that commit, or the difference is too large to read.
func (t *Target) Since(ctx context.Context, commit string) (files []models.File, ok bool, err error) {
	if commit == t.PullRequest.HeadSHA {
		return nil, true, nil
	}
	if ok, err := t.repo.FetchCommit(ctx, t.remote, commit); !ok {
		return nil, false, err
	}
	change, err := t.repo.Diff(commit, t.PullRequest.HeadSHA).Change(ctx)
	if errors.Is(err, chunker.ErrBadPatch) {
		return nil, false, nil
	}
	return change.Files, err == nil, err
}

// newcomer asks the forge at the first call only. An author whom it cannot
// vouch for is a newcomer, since that is the stricter policy.
func newcomer(ctx context.Context, client Forge, pr forge.PullRequest) func() bool {
	return sync.OnceValue(func() bool {
		merged, err := client.HasMergedBy(ctx, pr.Ref, pr.Author)
		return err != nil || !merged
	})
}

// Repositories returns the folder that pull requests are fetched into.
func Repositories(s config.Settings) string { return filepath.Join(s.CacheDir, "repos") }

func fetch(
	ctx context.Context, client Forge, ref forge.Ref, headRef string, s config.Settings,
) (forge.PullRequest, *git.Repo, git.Remote, error) {
	for attempt := 1; ; attempt++ {
		pr, err := client.PullRequest(ctx, ref)
		if err != nil {
			return pr, nil, git.Remote{}, err
		}
		remote, err := client.Remote(ctx, ref)
		if err != nil {
			return pr, nil, git.Remote{}, err
		}
		from := git.Remote{URL: remote.URL, Authorization: remote.Authorization, CAFile: s.CAFile}
		repo, err := git.Fetch(ctx, Repositories(s), from, "refs/heads/"+pr.BaseBranch, headRef)
		if err == nil {
			var head string
			if head, err = repo.Resolve(ctx, headRef); err == nil && head == pr.HeadSHA {
				return pr, repo, from, nil
			}
			repo.Close()
			err = cmp.Or(err, fmt.Errorf("the forge says that its head is %.10s, but git has %.10s; try again in a moment",
				pr.HeadSHA, head))
		} else if !errors.Is(err, git.ErrUnknownRevision) {
			attempt = fetchAttempts
		}
		if attempt == fetchAttempts {
			return pr, nil, git.Remote{}, fmt.Errorf("fetch %s: %w", ref, err)
		}
		select {
		case <-ctx.Done():
			return pr, nil, git.Remote{}, ctx.Err()
		case <-time.After(time.Duration(attempt) * time.Second):
		}
	}
}

// linkedIssue returns the issue of the same repository that a pull request says
// it closes, else the first that it mentions, else 0.
func linkedIssue(pr forge.PullRequest, issuesURL string) int {
	// A template's comment often gives an example, such as "Fixes #123", and in code #333 is a colour.
	unlinked := regexp.MustCompile("(?s)<!--.*?(-->|$)|```.*?(```|$)|`[^`\n]*`")
	text := unlinked.ReplaceAllString(pr.Title, " ") + "\n" + unlinked.ReplaceAllString(pr.Body, " ")
	link := `(?:#|` + regexp.QuoteMeta(pr.Ref.Owner+"/"+pr.Ref.Repo) + `#|` + regexp.QuoteMeta(issuesURL) +
		`)(\d{1,9})\b`
	for _, lead := range []string{`\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[:*]*\s+[*\[]*`, `(?:^|[\s(*])`} {
		for _, m := range regexp.MustCompile(`(?i)`+lead+link).FindAllStringSubmatch(text, -1) {
			if number, _ := strconv.Atoi(m[1]); number != 0 && number != pr.Ref.Number {
				return number
			}
		}
	}
	return 0
}
