package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const blameTimeout = 30 * time.Second

// A BlameQuery asks which commits wrote some lines of a file. Changes to white space never count.
type BlameQuery struct {
	// Commit is a full name, and Lines are numbered as in that commit.
	Commit, Path string
	Lines        []int
	// Since ends the search. An older line is put down to the first commit that is found from before then.
	Since time.Time
	// FollowMoves looks past a commit that only moved a line, within its file or from another.
	FollowMoves bool
}

// A BlamedLine is a line as it stood in the commit that wrote it.
type BlamedLine struct {
	Commit, Path string
	Number       int
}

// Blame answers a query, by the numbers that it gave. A root commit, and the oldest of a shallow clone, seem to have
// written all of their lines. If git takes too long, the error wraps context.DeadlineExceeded.
func (r *Repo) Blame(ctx context.Context, q BlameQuery) (map[int]BlamedLine, error) {
	git, err := r.historyRunner(ctx)
	if err != nil {
		return nil, err
	}
	args := []string{"blame", "--incremental", "-w", fmt.Sprint("--max-age=", max(0, q.Since.Unix()))}
	if q.FollowMoves {
		args = append(args, "-M", "-C")
	}
	for _, n := range q.Lines {
		args = append(args, fmt.Sprintf("-L%d,%[1]d", n))
	}
	out, err := git.withTimeout(blameTimeout).list(ctx, '\n', append(args, q.Commit, "--", q.Path)...)
	if err != nil {
		return nil, err
	}
	// Each entry starts with a commit, the old and the new number of a line, and a count. It ends with the old path.
	blamed, start := map[int]BlamedLine{}, 0
	for i, line := range out {
		path, last := strings.CutPrefix(line, "filename ")
		if !last {
			continue
		}
		if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
			path = unquoted
		}
		var commit string
		var then, now, count int
		if _, err := fmt.Sscan(out[start], &commit, &then, &now, &count); err != nil {
			return nil, fmt.Errorf("read git blame: %w", err)
		}
		for k := range count {
			blamed[now+k] = BlamedLine{commit, path, then + k}
		}
		start = i + 1
	}
	return blamed, nil
}
