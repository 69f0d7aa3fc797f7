package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// These are how many of a change's newest commits Subjects and SubjectsByPath look at.
	maxSubjects, maxCommitsByPath = "20", "250"

	historyTimeout = 10 * time.Second
)

// revisions returns the last arguments of a command that lists the change's commits.
func (d *Diff) revisions() []string {
	if d.base == "" {
		return []string{d.tip, "--"}
	}
	return []string{d.tip, "^" + d.base, "--"}
}

// SubjectsByPath returns, for each path, the subjects of the change's commits
// that touched it, oldest first and without merges. The map is never nil.
func (d *Diff) SubjectsByPath(ctx context.Context) (map[string][]string, error) {
	subjects := map[string][]string{}
	if d.tip == "" {
		return subjects, nil
	}
	args := []string{
		"log", "--no-merges", "--topo-order", "--reverse", "--max-count=" + maxCommitsByPath, "--root", "--no-renames",
		"--no-show-signature", "--no-color", "--name-only", "-z", "--encoding=UTF-8", "--format=%x00%s",
	}
	out, err := d.repo.original.run(ctx, append(args, d.revisions()...)...)
	if err != nil {
		return nil, err
	}
	// Each commit is an empty field, its subject, and then its paths, of which the first follows a line feed.
	for fields := strings.Split(out, "\x00"); len(fields) > 2; {
		subject, rest := d.repo.secrets.Mask(fields[1]), fields[2:]
		end := max(0, slices.Index(rest, ""))
		for i, path := range rest[:end] {
			if i == 0 {
				path = strings.TrimPrefix(path, "\n")
			}
			subjects[path] = append(subjects[path], subject)
		}
		fields = rest[end:]
	}
	return subjects, nil
}

// History returns the subjects of the last commits, up to limit and newest
// first, that touched some lines of a file before the change. The path and each
// first and last line are the old side's.
func (d *Diff) History(ctx context.Context, path string, ranges [][2]int, limit int) ([]string, error) {
	if d.base == "" || len(ranges) == 0 {
		return nil, nil
	}
	args := []string{
		"-c", "log.follow=false", "log", "--no-patch", "--no-merges", "--no-show-signature", "--no-notes", "--no-color",
		"--no-ext-diff", "--no-textconv", "--encoding=UTF-8", "--format=%s", "--max-count=" + strconv.Itoa(limit),
	}
	if d.repo.shallow {
		args = append(args, "--min-parents=1") // The oldest commit would seem to have written every line.
	}
	for _, r := range ranges {
		args = append(args, fmt.Sprintf("-L%d,%d:%s", r[0], r[1], path))
	}
	return d.repo.maskEach(d.repo.original.withTimeout(historyTimeout).list(ctx, '\n', append(args, d.base, "--")...))
}

// Subjects returns the subjects of the change's last twenty commits, oldest
// first and without merges.
func (d *Diff) Subjects(ctx context.Context) ([]string, error) {
	if d.tip == "" {
		return nil, nil
	}
	args := []string{
		"rev-list", "--no-merges", "--topo-order", "--reverse", "--max-count=" + maxSubjects,
		"--no-commit-header", "--encoding=UTF-8", "--format=%s",
	}
	return d.repo.maskEach(d.repo.original.list(ctx, '\n', append(args, d.revisions()...)...))
}

// revList runs git rev-list over the temporary repository's commits and the real one's.
func (r *Repo) revList(ctx context.Context, args ...string) (string, error) {
	git := r.scratch
	if r.shallow {
		edge, err := r.path(ctx, "--git-path", "shallow")
		if err != nil {
			return "", err
		}
		git = git.with("GIT_SHALLOW_FILE=" + edge)
	}
	return git.run(ctx, append([]string{"rev-list", "--no-commit-header", "--encoding=UTF-8"}, args...)...)
}

// A LogEntry is one commit. Name is its full object name, and Committer an email address.
type LogEntry struct{ Name, Committer, Message string }

// Log returns up to limit of the commits that tip has and base has not, the newest first.
func (r *Repo) Log(ctx context.Context, tip, base string, limit int) (log []LogEntry, err error) {
	const format = "--format=%H%x00%ce%x00%B%x00"
	out, err := r.revList(ctx, "--topo-order", format, fmt.Sprint("--max-count=", limit), tip, "^"+base, "--")
	for fields := strings.Split(out, "\x00"); len(fields) > 3; fields = fields[3:] {
		log = append(log, LogEntry{strings.TrimSpace(fields[0]), fields[1], r.secrets.Mask(fields[2])})
	}
	return log, err
}
