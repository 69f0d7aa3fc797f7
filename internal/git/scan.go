package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"sotto/chunker"
)

// maxScannedBytes is the size of the largest file that ScanUnmasked reads.
const maxScannedBytes = 1 << 20

// ScanUnmasked calls visit, in order of path, with each text file of the new side that want accepts. It leaves out
// symbolic links and files of over 1 MB. Unlike Search, it takes no longer for a caller that looks for many words.
// The text has the file's secrets in it, so it must not be shown or stored.
func (d *Diff) ScanUnmasked(ctx context.Context, want func(path string) bool, visit func(path, text string)) error {
	git := d.repo.scratch.withTimeout(searchTimeout)
	entries, err := git.list(ctx, 0, "ls-tree", "-r", "-z", "--long", d.tree)
	if err != nil {
		return err
	}
	var paths []string
	var objects strings.Builder
	for _, entry := range entries {
		details, path, _ := strings.Cut(entry, "\t")
		var mode, kind, object string
		var size int
		// There is no size for a submodule, or for a file that a partial clone lacks.
		_, err := fmt.Sscan(details, &mode, &kind, &object, &size)
		if err == nil && mode != "120000" && size <= maxScannedBytes && want(path) {
			paths = append(paths, path)
			objects.WriteString(object + "\n")
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return git.withInput(objects.String()).stream(ctx, func(out io.Reader) error {
		return readTexts(bufio.NewReaderSize(out, 64<<10), paths, visit)
	}, "cat-file", "--batch=%(objectsize)", "--buffer")
}

// readTexts reads a record of "SIZE LF CONTENT LF" for each path, and visits those that are text.
func readTexts(r *bufio.Reader, paths []string, visit func(path, text string)) error {
	var content []byte
	for _, path := range paths {
		header, err := r.ReadString('\n')
		if err != nil {
			return err
		}
		size, err := strconv.Atoi(strings.TrimSpace(header))
		if err != nil {
			return fmt.Errorf("unexpected answer from git: %q", header)
		}
		content = slices.Grow(content[:0], size+1)[:size+1]
		if _, err := io.ReadFull(r, content); err != nil {
			return err
		}
		if text := chunker.DecodeText(content[:size]); bytes.IndexByte(text, 0) < 0 {
			visit(path, string(text))
		}
	}
	return nil
}
