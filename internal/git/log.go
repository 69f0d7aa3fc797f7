package git

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// These are how many of a change's newest commits Subjects and MessagesByPath look at.
	maxSubjects, maxCommitsByPath = "20", "250"
	maxMessageBytes               = 1500

	historyTimeout = 10 * time.Second
)

// revisions returns the last arguments of a command that lists the change's commits.
func (d *Diff) revisions() []string {
	if d.base == "" {
		return []string{d.tip, "--"}
	}
	return []string{d.tip, "^" + d.base, "--"}
}

// MessagesByPath returns, for each path, the messages of the change's commits that touched it, oldest first and
// without merges. Each is without its trailers, and is cut short if it is long. The map is never nil.
func (d *Diff) MessagesByPath(ctx context.Context) (map[string][]string, error) {
	messages := map[string][]string{}
	if d.tip == "" {
		return messages, nil
	}
	args := []string{
		"log", "--no-merges", "--topo-order", "--reverse", "--max-count=" + maxCommitsByPath, "--root", "--no-renames",
		"--no-show-signature", "--no-color", "--name-only", "-z", "--encoding=UTF-8", "--format=%x00%B",
	}
	out, err := d.repo.original.run(ctx, append(args, d.revisions()...)...)
	if err != nil {
		return nil, err
	}
	// Each commit is an empty field, its message, and then its paths, of which the first follows a line feed.
	for fields := strings.Split(out, "\x00"); len(fields) > 2; {
		// It is masked before it is cut, since no rule matches half of a key.
		message, rest := shorten(d.repo.secrets.Mask(fields[1])), fields[2:]
		end := max(0, slices.Index(rest, ""))
		for i, path := range rest[:end] {
			if i == 0 {
				path = strings.TrimPrefix(path, "\n")
			}
			if message != "" {
				messages[path] = append(messages[path], message)
			}
		}
		fields = rest[end:]
	}
	return messages, nil
}

// trailer matches a line after the subject that names people or gives a reference. Git would also count lines such as
// "Note: this drops a column" as trailers, and those say something of the change.
var trailer = regexp.MustCompile(`(?im)\n(?:(?:[\w-]+-by|cc): .*|(?:\w+-[\w-]+|link|refs?|bug): \S+|` +
	`\(cherry picked from commit \w+\))[ \t]*$`)

func shorten(message string) string {
	message = strings.TrimSpace(trailer.ReplaceAllString(strings.ReplaceAll(message, "\r\n", "\n"), ""))
	if len(message) <= maxMessageBytes {
		return message
	}
	message = message[:maxMessageBytes]
	if end := strings.LastIndexAny(message, " \n"); end > maxMessageBytes/2 {
		message = message[:end]
	}
	return strings.ToValidUTF8(message, "") + " [cut]"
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

// historyRunner runs git in the temporary repository, which is told where a shallow clone's history ends.
func (r *Repo) historyRunner(ctx context.Context) (runner, error) {
	if !r.shallow {
		return r.scratch, nil
	}
	edge, err := r.path(ctx, "--git-path", "shallow")
	return r.scratch.with("GIT_SHALLOW_FILE=" + edge), err
}

// revList runs git rev-list over the temporary repository's commits and the real one's.
func (r *Repo) revList(ctx context.Context, args ...string) (string, error) {
	git, err := r.historyRunner(ctx)
	if err != nil {
		return "", err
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
