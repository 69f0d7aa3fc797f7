package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxPatchFileSize keeps a diff's patch short: git treats a larger file as binary.
const maxPatchFileSize = "512k"

// maxBodyBytes is how much of the rest of a commit's message Commits returns.
const maxBodyBytes = 8 << 10

// A Commit is one in a repository's history. The oldest commits of a shallow clone have no parents.
type Commit struct {
	ID                  string
	Parents             []string
	Subject, Body       string
	Authored, Committed time.Time
}

// Commits returns up to limit of HEAD's commits, newest first. A repository that has no commits yet gives none.
func (r *Repo) Commits(ctx context.Context, limit int) (commits []Commit, err error) {
	head, err := r.resolveIfAny(ctx, "HEAD")
	if head == "" {
		return nil, err
	}
	git, err := r.historyRunner(ctx)
	if err != nil {
		return nil, err
	}
	err = git.stream(ctx, func(stdout io.Reader) error {
		for entries := bufio.NewReader(stdout); ; {
			entry, err := entries.ReadString(0)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if f := strings.SplitN(strings.Trim(entry, "\n\x00")+"\n\n", "\n", 6); len(f) == 6 {
				body := r.secrets.Mask(strings.TrimSpace(f[5]))
				commits = append(commits, Commit{
					ID: f[0], Parents: strings.Fields(f[1]), Authored: unixTime(f[2]), Committed: unixTime(f[3]),
					Subject: r.secrets.Mask(f[4]), Body: strings.ToValidUTF8(body[:min(len(body), maxBodyBytes)], ""),
				})
			}
		}
	}, "rev-list", "--date-order", "--max-count="+strconv.Itoa(limit), "--no-commit-header", "--encoding=UTF-8",
		"--format=%H%n%P%n%at%n%ct%n%s%n%b%x00", head, "--")
	return commits, err
}

// CommitTime returns when a commit, given by its full name, was committed, in UTC.
func (r *Repo) CommitTime(ctx context.Context, commit string) (time.Time, error) {
	out, err := r.revList(ctx, "--max-count=1", "--format=%ct", commit, "--")
	return unixTime(out), err
}

// unixTime reads a time as git prints it. Git prints nothing for a malformed one, which gives the start of 1970.
func unixTime(text string) time.Time {
	seconds, _ := strconv.ParseInt(text, 10, 64)
	return time.Unix(seconds, 0).UTC()
}

// Shallow reports whether r is a clone that lacks its older commits.
func (r *Repo) Shallow() bool { return r.shallow }

// Diff returns the direct comparison of two commits, given by their full names.
// Either may be the older.
func (r *Repo) Diff(from, to string) *Diff { return r.committed(from, from, to) }

// Patches returns the patch of each diff, made by a few runs of git however many
// there are. It shows only files that match a glob, if any is given, and finds no renames. A
// diff with more than maxFiles of those gets no patch.
func (r *Repo) Patches(ctx context.Context, diffs []*Diff, globs []string, maxFiles int) ([]string, error) {
	names, err := r.compareEach(ctx, diffs, globs, "--name-only")
	if err != nil {
		return nil, err
	}
	var small []*Diff
	for i, diff := range diffs {
		if n := strings.Count(names[i], "\n"); n > 0 && n <= maxFiles {
			small = append(small, diff)
		}
	}
	texts, err := r.compareEach(ctx, small, globs, append(patchFlags(), "--unified=3")...)
	if err != nil {
		return nil, err
	}
	patches := make([]string, len(diffs))
	for i, diff := range small {
		r.secrets.Learn("", texts[i])
		patches[slices.Index(diffs, diff)] = r.secrets.MaskPatch(texts[i])
	}
	return patches, nil
}

func (r *Repo) compareEach(ctx context.Context, diffs []*Diff, globs []string, flags ...string) ([]string, error) {
	git := r.scratch.with("GIT_LITERAL_PATHSPECS=0", "GIT_CONFIG_PARAMETERS='core.bigFileThreshold="+maxPatchFileSize+"'")
	var requests strings.Builder
	for _, diff := range diffs {
		fmt.Fprintf(&requests, "%s %s\n", diff.Head, diff.base)
	}
	var outputs []string
	args := slices.Concat([]string{"diff-tree", "--stdin", "--always", "-r", "--no-renames"}, flags, []string{"--"}, globs)
	err := git.withInput(requests.String()).stream(ctx, func(stdout io.Reader) (err error) {
		outputs, err = splitByDiff(stdout, diffs)
		return err
	}, args...)
	if r.partial && gitSaid(err, "unable to read") {
		const advice = "use a clone made without --filter"
		return nil, fmt.Errorf("this partial clone lacks the files of older commits: %s: %w", advice, err)
	}
	return outputs, err
}

// splitByDiff divides git's output, which gives each diff's new commit on a line
// of its own before the diff's text.
func splitByDiff(stdout io.Reader, diffs []*Diff) ([]string, error) {
	texts := make([]strings.Builder, len(diffs))
	lines, at := bufio.NewReader(stdout), -1
	for {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if at+1 < len(diffs) && line[:len(line)-1] == diffs[at+1].Head {
			at++
		} else if at >= 0 {
			texts[at].WriteString(line)
		}
	}
	if at+1 < len(diffs) {
		return nil, fmt.Errorf("git diff-tree could not read commit %s", diffs[at+1].Head)
	}
	outputs := make([]string, len(diffs))
	for i := range texts {
		outputs[i] = texts[i].String()
	}
	return outputs, nil
}
