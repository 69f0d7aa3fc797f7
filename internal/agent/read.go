package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"sotto/internal/git"
)

// How much one look returns.
const (
	pageLines   = 80
	mostMatches = 20
	mostFiles   = 60
	mostCommits = 8
)

// A Repository is what the tools that only look need. It holds no path outside its tree.
type Repository interface {
	ReadFile(ctx context.Context, path string) ([]byte, error)
	List(ctx context.Context, folder string) ([]string, error)
	Find(ctx context.Context, text string, limit int) ([]git.Match, error)
	Log(ctx context.Context, path string, limit int) ([]string, error)
}

// Looking returns the tools read, search and history.
func Looking(repo Repository) []Tool {
	return []Tool{{
		Name: "read", Help: `shows a file from a line, or lists a folder such as ".".`, Fields: []Field{{Name: "path"}, {Name: "line"}},
		Do: func(ctx context.Context, a Action) (string, bool, error) {
			line, _ := strconv.Atoi(strings.TrimSpace(a["line"])) // Anything else means the top.
			text, err := Page(ctx, repo, Clean(a["path"]), line, pageLines)
			return text, false, err
		},
	}, {
		Name: "search", Help: "finds the lines that hold an exact text.", Fields: []Field{{Name: "text"}},
		Do: func(ctx context.Context, a Action) (string, bool, error) {
			matches, err := repo.Find(ctx, a["text"], mostMatches)
			var b strings.Builder
			for _, m := range matches {
				fmt.Fprintf(&b, "%s:%d: %.200s\n", m.Path, m.Line, strings.TrimSpace(m.Text))
			}
			return cmp.Or(b.String(), "No line holds that text."), false, err
		},
	}, {
		Name: "history", Help: "lists a file's last commits.", Fields: []Field{{Name: "path"}},
		Do: func(ctx context.Context, a Action) (string, bool, error) {
			commits, err := repo.Log(ctx, Clean(a["path"]), mostCommits)
			return cmp.Or(strings.Join(commits, "\n"), "It has no commits."), false, err
		},
	}}
}

// Clean tidies a path as a model writes it. One that leaves the tree stays invalid.
func Clean(name string) string { return path.Clean(strings.TrimSpace(name)) }

// Page shows some lines of a file, or the files of a folder. Lines have no
// numbers, which a model would copy into its edits.
func Page(ctx context.Context, repo Repository, name string, from, count int) (string, error) {
	content, err := repo.ReadFile(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return listing(ctx, repo, name)
	case errors.Is(err, git.ErrTooLarge), bytes.IndexByte(content, 0) >= 0:
		return "That file is binary, or too large to read.", nil
	case err != nil:
		return "", err
	}
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n"), "\n")
	from = min(max(from, 1), len(lines))
	to := min(from+count-1, len(lines))
	return fmt.Sprintf("%s, lines %d to %d of %d:\n```\n%s\n```", name, from, to, len(lines), strings.Join(lines[from-1:to], "\n")), nil
}

func listing(ctx context.Context, repo Repository, folder string) (string, error) {
	names, err := repo.List(ctx, folder)
	if len(names) > mostFiles { // Show the top level alone.
		prefix := strings.TrimPrefix(folder+"/", "./")
		for i, name := range names {
			if below, _, deeper := strings.Cut(strings.TrimPrefix(name, prefix), "/"); deeper {
				names[i] = prefix + below + "/"
			}
		}
		names = slices.Compact(names)
	}
	return cmp.Or(strings.Join(names, "\n"), "There is no such file. Paths start at the repository's root."), err
}
