package agent

import (
	"bytes"
	"context"
	"strings"

	"sotto/internal/git"
)

// inSubmodule returns a note for the model if a path is, or lies in, a submodule, and otherwise "".
func inSubmodule(ctx context.Context, repo *git.Workspace, name string) (string, error) {
	submodules, err := repo.Submodules(ctx)
	for _, folder := range submodules {
		if strings.HasPrefix(name+"/", folder+"/") {
			return folder + " is a submodule. Its files are stored elsewhere and cannot be read here, " +
				"so do not take any of them to be missing.", nil
		}
	}
	return "", err
}

// searchLimits names what a search does not cover, so that finding nothing is not taken for proof.
func searchLimits(ctx context.Context, repo *git.Workspace) (string, error) {
	submodules, err := repo.Submodules(ctx)
	var note string
	if len(submodules) > 0 {
		note = " It may be in a submodule, which cannot be searched: " +
			strings.Join(submodules[:min(len(submodules), maxMatches)], ", ") + "."
	}
	attributes, _ := repo.ReadFile(ctx, ".gitattributes") // Most repositories have none.
	if bytes.Contains(attributes, []byte("filter=lfs")) {
		note += " Files that are stored in Git LFS cannot be searched."
	}
	return note, err
}
