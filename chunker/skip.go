package chunker

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"sotto/models"
)

// Skip says why a file needs no review, with a phrase for people. The reason is
// empty if the file should be reviewed, and [models.ReasonNotInPatch] if it
// should be but cannot. It counts no tokens.
//
// A change cannot hide a file that was there before it: a name, a header or a
// shape counts only if the file had one such already.
func Skip(ctx context.Context, file models.File, opts Options) (reason models.Reason, detail string) {
	if pattern, ok := ignoredBy(file.Path, opts.Ignore); ok {
		return models.ReasonIgnored, "matches the ignore pattern " + pattern
	}
	switch {
	case file.Status == models.StatusDeleted:
		return models.ReasonDeleted, "the file was deleted"
	case isSubmodule(file):
		return models.ReasonSubmodule, "a submodule's commit"
	case file.ChangedLines() == 0:
		return skipWithoutLines(ctx, file, opts.Source)
	}
	if reason, detail = skipByBothNames(file); reason != "" {
		return reason, detail
	}
	return skipByContent(ctx, file, opts.Source)
}

func skipByBothNames(file models.File) (models.Reason, string) {
	if before, _ := skipByName(oldPath(file)); before == "" {
		return "", ""
	}
	return skipByName(file.Path)
}

func oldPath(file models.File) string { return cmp.Or(file.OldPath, file.Path) }

// isSubmodule goes by the mode or, in a patch that gives none, by the lines.
func isSubmodule(file models.File) bool {
	if file.NewMode != "" {
		return file.NewMode == modeSubmodule
	}
	for _, h := range file.Hunks {
		for _, l := range h.Lines {
			if !strings.HasPrefix(l.Text, "Subproject commit ") {
				return false
			}
		}
	}
	return len(file.Hunks) == 1
}

func skipWithoutLines(ctx context.Context, file models.File, src Source) (models.Reason, string) {
	switch {
	case file.Withheld:
		return notInPatch(file, "it came with no patch")
	case file.Binary && isTextIn(ctx, src, file.Path):
		return notInPatch(file, "the patch calls this text file binary and leaves out its lines: review the commits instead, or use git diff --text")
	case file.Binary:
		return models.ReasonBinary, "a binary file"
	case file.Status == models.StatusRenamed:
		return models.ReasonRenamed, "renamed from " + file.OldPath + " with no edits"
	case file.Status == models.StatusCopied:
		return models.ReasonRenamed, "copied from " + file.OldPath + " with no edits"
	case file.Status == models.StatusAdded && file.NewMode == "":
		return notInPatch(file, "the patch names it but shows no lines: make the patch with diff -ruN")
	case file.Status == models.StatusAdded:
		return models.ReasonNoContent, "an empty file"
	case file.OldMode != "" && file.NewMode != "" && file.OldMode != file.NewMode:
		return models.ReasonNoContent, "only the mode changed, from " + file.OldMode + " to " + file.NewMode
	default:
		return models.ReasonNoContent, "no lines changed"
	}
}

// notInPatch is for lines that a patch leaves out, unless the name shows that
// they would not have been read anyway. The name may be a folder's.
func notInPatch(file models.File, detail string) (models.Reason, string) {
	for _, file.Path = range []string{file.Path, file.Path + "/"} {
		if reason, why := skipByBothNames(file); reason != "" {
			return reason, why
		}
	}
	return models.ReasonNotInPatch, detail
}

func isTextIn(ctx context.Context, src Source, path string) bool {
	if src == nil {
		return false
	}
	content, err := src.ReadFile(ctx, path)
	return err == nil && len(content) > 0 && bytes.IndexByte(content, 0) < 0 && utf8.Valid(content)
}

func skipByContent(ctx context.Context, file models.File, src Source) (models.Reason, string) {
	if isCI(file.Path) {
		return "", ""
	}
	isNew := file.Status == models.StatusAdded
	before, after := side(file.Hunks, models.LineAdded), side(file.Hunks, models.LineRemoved)
	original := after
	if !isNew {
		original = oldLines(ctx, file, src)
	}
	if isMinified(file.Path, original) && isMinified(file.Path, after) {
		return models.ReasonMinified, "minified code"
	}
	marked := hasGeneratedHeader(file.Path, original) || !isNew && isGeneratedMark(file.Hunks[0].Section)
	unmarked := hasGeneratedHeader(file.Path, before) && !hasGeneratedHeader(file.Path, after)
	if marked && !unmarked {
		return models.ReasonGenerated, "its header says that it is generated"
	}
	return "", ""
}

// side returns the text of the hunks' lines, less those of one kind.
func side(hunks []models.Hunk, without models.LineKind) []string {
	var lines []string
	for _, h := range hunks {
		for _, l := range h.Lines {
			if l.Kind != without {
				lines = append(lines, l.Text)
			}
		}
	}
	return lines
}

// oldLines returns what is known of the file before the change, from its top.
func oldLines(ctx context.Context, file models.File, src Source) []string {
	const nearTop = 5
	if src != nil && file.OldMode != modeSymlink {
		if content, err := src.ReadOldFile(ctx, oldPath(file)); err == nil {
			return splitLines(string(content))
		}
	}
	if whole, _, ok := readWhole(ctx, file, src); ok {
		return side([]models.Hunk{whole}, models.LineAdded)
	}
	if first := file.Hunks[0]; len(first.Lines) > 0 && first.Lines[0].Number <= nearTop {
		return side(file.Hunks[:1], models.LineAdded)
	}
	return nil
}
