package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

const (
	searchTimeout = 30 * time.Second
	// maxMatchBytes is the longest line that is taken for written by hand.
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
	git := d.repo.scratch.with("GIT_LITERAL_PATHSPECS=0")
	git.timeout = searchTimeout
	for _, word := range words {
		if word != "" && !strings.ContainsAny(word, "\r\n\x00") {
			git.stdin += word + "\n"
		}
	}
	if git.stdin == "" {
		return nil
	}
	args := []string{
		"grep", "--fixed-strings", "--word-regexp", "--line-number", "--null", "-I", "--no-color", "-f", "-", d.tree, "--",
	}
	for _, extension := range extensions {
		args = append(args, "*."+extension)
	}
	err := git.stream(ctx, func(out io.Reader) error { return readMatches(out, d.tree+":", found) }, args...)
	if isNo(err) {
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
	git := d.repo.scratch
	git.timeout = searchTimeout
	out, err := git.run(ctx, append([]string{"ls-tree", "-r", "-z", "--name-only", d.Target, "--"}, folders...)...)
	if err != nil {
		return nil, err
	}
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), nil
}

// ReadTargetFile returns a file of the Target commit, as Tree.ReadFile does.
func (d *Diff) ReadTargetFile(ctx context.Context, path string) ([]byte, error) {
	tree := d.Target
	if tree == "" {
		tree = d.repo.emptyTree
	}
	return d.repo.readFile(ctx, tree, path)
}
