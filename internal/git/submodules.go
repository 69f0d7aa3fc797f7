package git

import (
	"context"
	"strings"
)

// Submodules returns the paths of the submodules, whose files the repository does not hold.
func (b *Workspace) Submodules(ctx context.Context) ([]string, error) {
	out, err := b.git.run(ctx, "ls-tree", "-r", "-d", "-z", b.tree)
	var paths []string
	for entry := range strings.SplitSeq(out, "\x00") {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			paths = append(paths, name)
		}
	}
	return paths, err
}
