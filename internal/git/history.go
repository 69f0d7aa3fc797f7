package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const historyTimeout = 10 * time.Second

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
	git := d.repo.home
	git.timeout = historyTimeout
	out, err := git.run(ctx, append(args, d.base, "--")...)
	if err != nil {
		return nil, err
	}
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' }), nil
}
