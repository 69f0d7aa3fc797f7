package fakegithub

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sotto/internal/testbed/gitwork"
)

const (
	left  = "LEFT"
	right = "RIGHT"
)

// A place is where a comment stands in a diff.
type place struct {
	Path, Side string
	Line       int
	StartLine  int    `json:"start_line"`
	StartSide  string `json:"start_side"`
}

type span struct{ start, count int }

type hunk struct{ before, after span }

func (h hunk) holds(side string, line int) bool {
	s := h.after
	if side == left {
		s = h.before
	}
	return line >= s.start && line < s.start+s.count
}

// problem says why a comment cannot stand here, or returns "".
func (p place) problem(diff map[string][]hunk) string {
	hunks, changed := diff[p.Path]
	at := slices.IndexFunc(hunks, func(h hunk) bool { return h.holds(p.Side, p.Line) })
	switch {
	case !changed:
		return "Path could not be resolved"
	case at < 0:
		return "Line could not be resolved"
	case p.StartLine == 0:
		return ""
	case p.StartSide == "":
		return "Pull request review thread start side must be given with a start line"
	case p.StartLine >= p.Line:
		return "Pull request review thread start line must precede the end line"
	case !hunks[at].holds(p.StartSide, p.StartLine):
		return "Pull request review thread start line must be part of the same hunk as the line"
	}
	return ""
}

// readDiff returns the hunks that a pull request shows at a commit.
func readDiff(ctx context.Context, git gitwork.Repo, base, commit string) (map[string][]hunk, error) {
	from, err := git.Git(ctx, "merge-base", "--end-of-options", base, commit)
	if err != nil {
		return nil, err
	}
	return readHunks(ctx, git, "-U3", from, commit)
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// readHunks returns each changed file's hunks, by its new path. It asks for
// one file at a time, so that no name has to be read from a patch.
func readHunks(ctx context.Context, git gitwork.Repo, contextLines, from, to string) (map[string][]hunk, error) {
	listing, err := git.Git(ctx, "diff", "--name-status", "-z", "-M", from, to)
	if err != nil {
		return nil, err
	}
	files := map[string][]hunk{}
	for fields := strings.Split(listing, "\x00"); len(fields) > 1; {
		paths := fields[1:2]
		if strings.HasPrefix(fields[0], "R") {
			paths = fields[1:3]
		}
		fields = fields[1+len(paths):]
		args := []string{"--literal-pathspecs", "diff", "-M", contextLines, from, to, "--"}
		patch, err := git.Git(ctx, append(args, paths...)...)
		if err != nil {
			return nil, err
		}
		var hunks []hunk
		for _, m := range hunkHeader.FindAllStringSubmatch(patch, -1) {
			hunks = append(hunks, hunk{readSpan(m[1], m[2]), readSpan(m[3], m[4])})
		}
		files[paths[len(paths)-1]] = hunks
	}
	return files, nil
}

func readSpan(start, count string) (s span) {
	s.start, _ = strconv.Atoi(start)
	s.count, _ = strconv.Atoi(cmp.Or(count, "1"))
	return s
}

// moved returns a line's number after edits, which have no context lines, and
// false if they changed it.
func moved(line int, edits []hunk) (int, bool) {
	shift := 0
	for _, h := range edits {
		if h.holds(left, line) {
			return 0, false
		}
		if h.before.start < line {
			shift += h.after.count - h.before.count
		}
	}
	return line + shift, true
}
