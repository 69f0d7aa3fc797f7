package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	searchTimeout = 30 * time.Second
	// maxMatchBytes is the longest line that a search returns. A longer one is unlikely to be written by hand.
	maxMatchBytes = 1000
)

// A Match is a line that Search found.
type Match struct {
	Path string
	Line int
	Text string
}

// Search calls found, in order of path and line, for each line of the new side
// that has one of words as a whole word. It looks in the text files with one of
// the extensions, which are patterns without a dot, and leaves out very long
// lines. Past 32 MB of matches it stops with an error.
func (d *Diff) Search(ctx context.Context, words, extensions []string, found func(Match)) error {
	return d.repo.grep(ctx, d.tree, words, extensions, found, "--word-regexp")
}

// grep calls found for each line of a tree that holds one of the texts. With no extensions, it looks in every file.
func (r *Repo) grep(
	ctx context.Context, tree string, texts, extensions []string, found func(Match), flags ...string,
) error {
	texts = slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		return text == "" || strings.ContainsAny(text, "\r\n\x00")
	})
	if len(texts) == 0 {
		return nil
	}
	args := append([]string{"grep", "--fixed-strings", "--line-number", "--null", "-I", "--no-color"}, flags...)
	args = append(args, "-f", "-", tree, "--")
	for _, extension := range extensions {
		args = append(args, "*."+extension)
	}
	git := r.scratch.with("GIT_LITERAL_PATHSPECS=0").withTimeout(searchTimeout).withInput(strings.Join(texts, "\n") + "\n")
	masked := func(m Match) {
		if r.secrets.Finds(m.Path, m.Text) {
			_, _ = r.readFile(ctx, tree, m.Path) // A file's masks are then given in the order of its lines, in every run.
			m.Text = r.secrets.MaskFile(m.Path, m.Text)
		}
		found(m)
	}
	err := git.stream(ctx, func(out io.Reader) error { return readMatches(out, tree+":", masked) }, args...)
	if answeredNo(err) {
		return nil
	}
	return err
}

// readMatches reads records of "PREFIX PATH NUL LINE NUL TEXT LF".
func readMatches(out io.Reader, prefix string, found func(Match)) error {
	limited := &io.LimitedReader{R: out, N: maxOutputBytes}
	r := bufio.NewReader(limited)
	for {
		path, _ := r.ReadString(0) // An error comes again at the last field.
		number, _ := r.ReadString(0)
		text, err := r.ReadString('\n')
		switch {
		case err != nil && limited.N == 0:
			return fmt.Errorf("git grep printed more than %d MB", maxOutputBytes>>20)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if line, err := strconv.Atoi(strings.TrimSuffix(number, "\x00")); err == nil && len(text) <= maxMatchBytes {
			found(Match{Path: strings.TrimPrefix(path[:len(path)-1], prefix), Line: line, Text: text[:len(text)-1]})
		}
	}
}

// TargetFiles returns the paths of the Target commit's files in or below folders.
func (d *Diff) TargetFiles(ctx context.Context, folders ...string) ([]string, error) {
	if d.Target == "" {
		return nil, nil
	}
	args := append([]string{"ls-tree", "-r", "-z", "--name-only", d.Target, "--"}, folders...)
	return d.repo.scratch.withTimeout(searchTimeout).list(ctx, 0, args...)
}

// ReadTargetFile returns a file of the Target commit, as Tree.ReadFile does.
func (d *Diff) ReadTargetFile(ctx context.Context, path string) ([]byte, error) {
	return d.repo.readFile(ctx, cmp.Or(d.Target, d.repo.emptyTree), path)
}

// Find returns up to limit lines that hold a text, with the edits.
func (w *Workspace) Find(ctx context.Context, text string, limit int) (found []Match, err error) {
	err = w.repo.grep(ctx, w.tree, []string{strings.TrimSpace(text)}, nil, func(m Match) {
		if len(found) < limit {
			found = append(found, m)
		}
	})
	if len(found) == limit {
		return found, nil
	}
	return found, err
}

// Paths returns the path of every file, symbolic link and submodule of the new side.
func (d *Diff) Paths(ctx context.Context) (paths []string, err error) {
	err = d.repo.scratch.withTimeout(searchTimeout).stream(ctx, func(out io.Reader) error {
		for r := bufio.NewReader(out); ; {
			path, err := r.ReadString(0)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			paths = append(paths, path[:len(path)-1])
		}
	}, "ls-tree", "-r", "-z", "--name-only", d.tree)
	return paths, err
}
