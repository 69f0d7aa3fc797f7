package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// mergeHeads returns the commits that are being merged into HEAD. There are none outside a merge.
// It reads git's file, since the name MERGE_HEAD gives only the first.
func (r *Repo) mergeHeads(ctx context.Context) ([]string, error) {
	path, err := r.original.run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "MERGE_HEAD")
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("look for a merge in progress: %w", err)
	}
	return strings.Fields(string(content)), nil
}

// Merged returns what each other branch brings in, if the change is a staged merge.
// It leaves out a branch that has no base in common with this one. The receiver may be nil.
func (d *Diff) Merged(ctx context.Context) (diffs []*Diff) {
	if d == nil {
		return nil
	}
	for _, head := range d.merging {
		if diff, err := d.repo.Between(ctx, d.tip, head); err == nil {
			diffs = append(diffs, diff)
		}
	}
	return diffs
}
