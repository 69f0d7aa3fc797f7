package git

import (
	"context"
	"slices"
	"strings"
)

// Blobs returns the name of each file's content, by its path. The edits are included.
func (w *Workspace) Blobs(ctx context.Context) (map[string]string, error) {
	entries, err := w.git.list(ctx, 0, "ls-tree", "-r", "-z", w.tree)
	blobs := make(map[string]string, len(entries))
	for _, entry := range entries {
		facts, name, _ := strings.Cut(entry, "\t")
		blobs[name] = facts[strings.LastIndex(facts, " ")+1:]
	}
	return blobs, err
}

// FetchedBranches returns the branches that were at a commit when they were fetched.
func (r *Repo) FetchedBranches(commit string) (refs []string) {
	for ref, at := range r.fetched {
		if at == commit && strings.HasPrefix(ref, "refs/heads/") {
			refs = append(refs, ref)
		}
	}
	slices.Sort(refs)
	return refs
}
