package git

import (
	"context"
	"slices"
	"strings"
)

// maxCommitsByPath is how many of a change's commits SubjectsByPath looks at, from the newest.
const maxCommitsByPath = "250"

// SubjectsByPath returns, for each path, the subjects of the change's commits
// that touched it, oldest first and without merges. The map is never nil.
func (d *Diff) SubjectsByPath(ctx context.Context) (map[string][]string, error) {
	subjects := map[string][]string{}
	if d.tip == "" {
		return subjects, nil
	}
	args := []string{
		"log", "--no-merges", "--topo-order", "--reverse", "--max-count=" + maxCommitsByPath, "--root", "--no-renames",
		"--no-show-signature", "--no-color", "--name-only", "-z", "--encoding=UTF-8", "--format=%x00%s", d.tip,
	}
	if d.base != "" {
		args = append(args, "^"+d.base)
	}
	out, err := d.repo.home.run(ctx, append(args, "--")...)
	if err != nil {
		return nil, err
	}
	// Each commit is an empty field, its subject, and then its paths, of which the first follows a line feed.
	for fields := strings.Split(out, "\x00"); len(fields) > 2; {
		subject, rest := fields[1], fields[2:]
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

// CommonDir returns the absolute path of the git directory that all of the repository's work trees share.
func (r *Repo) CommonDir(ctx context.Context) (string, error) { return r.path(ctx, "--git-common-dir") }
