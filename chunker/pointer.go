package chunker

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/pathkind"
	"sotto/models"
)

var (
	submoduleLine = regexp.MustCompile(`^Subproject commit [0-9a-f]+(-dirty)?\r?$`)
	lfsLine       = regexp.MustCompile(`^(version https://(git-lfs|hawser)\.github\.com/spec/v1|` +
		`(oid|ext-\d-\w+) sha256:[0-9a-f]+|size \d+|)\r?$`)
)

// IsPointer reports whether a file's lines only point to content that is stored
// elsewhere: in a submodule, or in Git LFS.
func IsPointer(file models.File) bool { return isSubmodule(file) || isLFSPointerFile(file) }

// IsLFSPointer reports whether content is what git holds in place of a file that is in Git LFS.
func IsLFSPointer(content []byte) bool {
	const maxPointerBytes = 1024
	return len(content) <= maxPointerBytes && areLFSLines(splitLines(string(content)))
}

// isSubmodule goes by the mode or, in a patch that gives none, by the lines.
func isSubmodule(file models.File) bool {
	switch {
	case file.NewMode != "":
		return file.NewMode == modeSubmodule
	case file.OldMode != "":
		return file.OldMode == modeSubmodule
	}
	return len(file.Hunks) == 1 && !slices.ContainsFunc(file.Hunks[0].Lines, func(l models.Line) bool {
		return !submoduleLine.MatchString(l.Text)
	})
}

func isLFSPointerFile(file models.File) bool {
	if len(file.Hunks) != 1 {
		return false
	}
	if file.Status == models.StatusDeleted {
		return areLFSLines(oldSide(file.Hunks...))
	}
	return areLFSLines(newSide(file.Hunks...))
}

func areLFSLines(lines []string) bool {
	return !slices.ContainsFunc(lines, func(l string) bool { return !lfsLine.MatchString(l) }) &&
		slices.ContainsFunc(lines, func(l string) bool { return strings.HasPrefix(l, "oid ") })
}

// lfsPointer says why a file in Git LFS is not read. Data is skipped as binary, but code leaves the review
// incomplete. A file that may be either, such as JSON, counts as data if the target branch already keeps it
// in Git LFS.
func (s selector) lfsPointer(ctx context.Context, file models.File) skip {
	const stored = "stored in Git LFS, so only its pointer is in the change"
	switch {
	case file.Status == models.StatusDeleted:
		return skip{models.ReasonDeleted, "a deleted file that was " + stored}
	case pathkind.IsCode(file.Path),
		pathkind.IsText(file.Path) && s.target.attribute(ctx, file.Path, "filter") != attributeSet:
		return skip{models.ReasonLFS, stored + ": keep it in git itself, or add it to ignore"}
	default:
		return skip{models.ReasonBinary, stored}
	}
}
