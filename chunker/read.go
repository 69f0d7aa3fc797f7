package chunker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"sotto/internal/source/pathkind"
	"sotto/models"
)

// read selects the lines of a file that no policy skips, or says why it has none to read.
func (s selector) read(ctx context.Context, file models.File) Selection {
	if file.Status == models.StatusDeleted && !pathkind.IsBinary(file.Path) &&
		(file.Withheld || file.Binary && pathkind.IsText(file.Path)) {
		file.Withheld = true
		if content, ok := s.oldContent(ctx, file); ok {
			file = withContent(file, models.LineRemoved, content)
		}
	}
	switch {
	case file.ChangedLines() == 0:
		return s.withoutLines(ctx, file).selection(file)
	case isLFSPointerFile(file):
		return s.lfsPointer(ctx, file).selection(file)
	case hasBinaryLines(file):
		return skip{models.ReasonBinary, "a binary file"}.selection(file)
	case pathkind.IsNotebook(file.Path) && file.NewMode != modeSymlink:
		file.Hunks = notebookHunks(ctx, file, s.Source)
		if file.ChangedLines() == 0 {
			return skip{models.ReasonNoContent, "only the notebook's outputs or metadata changed"}.selection(file)
		}
	}
	if line, ok := firstUnreadableLine(file); ok {
		detail := fmt.Sprintf("line %d is not UTF-8, so some characters could not be read: %s", line, encodingAdvice)
		return Selection{File: file, Coverage: models.CoveragePartial, Reason: models.ReasonEncoding, Detail: detail}
	}
	return Selection{File: file, Coverage: models.CoverageReviewed}
}

// readMoved selects all of a file that comes from a skipped place, as no review has read any of its lines.
func (s selector) readMoved(ctx context.Context, file models.File) Selection {
	if file.Binary && file.ChangedLines() == 0 || file.NewMode == modeSymlink {
		return s.read(ctx, file)
	}
	content, err := s.newContent(ctx, file)
	if errors.Is(err, fs.ErrNotExist) && file.ChangedLines() == 0 && !file.Withheld {
		// A rename gives no mode. If neither name is a file, it is a submodule or a link to a folder.
		if _, err := s.Source.ReadOldFile(ctx, file.OldPath); errors.Is(err, fs.ErrNotExist) {
			return s.read(ctx, file)
		}
		if old, ok := s.oldContent(ctx, file); ok { // The patch is not applied to the checkout.
			content, err = old, nil
		}
	}
	_, agrees := expandHunks(file.Hunks, splitLines(string(content)))
	switch {
	case err == nil && (agrees || file.ChangedLines() == 0):
		file.Status = models.StatusAdded
		return s.read(ctx, withContent(file, models.LineAdded, content))
	case pathkind.IsBinary(file.Path):
		return s.read(ctx, file)
	}
	detail := "it comes from " + file.OldPath + ", which reviews skip, and the whole of it is not at hand"
	if file.ChangedLines() == 0 {
		return skip{models.ReasonNotInPatch, detail}.selection(file)
	}
	selection := s.read(ctx, file)
	if selection.Coverage != models.CoverageSkipped {
		selection.Coverage = models.CoveragePartial
	}
	selection.Reason, selection.Detail = models.ReasonNotInPatch, detail
	return selection
}

// newContent returns the file as it is after the change, or errors.ErrUnsupported if there is no source.
func (s selector) newContent(ctx context.Context, file models.File) ([]byte, error) {
	if s.Source == nil {
		return nil, errors.ErrUnsupported
	}
	return s.Source.ReadFile(ctx, file.Path)
}

// withContent returns the file with all of content as its added or its removed lines.
func withContent(file models.File, kind models.LineKind, content []byte) models.File {
	file.Hunks, file.Withheld = nil, false
	file.Binary = bytes.IndexByte(content, 0) >= 0
	file.NewMode = modeFile
	if file.Binary || len(content) == 0 {
		return file
	}
	var lines []models.Line
	for i, text := range splitLines(string(content)) {
		if kind == models.LineRemoved {
			i = 0
		}
		lines = append(lines, models.Line{Kind: kind, Number: i + 1, Text: text})
	}
	file.Hunks = []models.Hunk{{Lines: lines}}
	return file
}

// withoutLines says why a file whose diff has no changed lines is not read.
func (s selector) withoutLines(ctx context.Context, file models.File) skip {
	deleted := file.Status == models.StatusDeleted
	switch {
	case deleted && file.Withheld && !pathkind.IsBinary(file.Path):
		return skip{models.ReasonNotInPatch, "the patch deletes it without showing its lines"}
	case deleted:
		return skip{models.ReasonDeleted, "deleted, with no lines to show"}
	case file.Withheld:
		return skip{models.ReasonNotInPatch, "it came with no patch"}
	case file.Binary:
		return s.binary(ctx, file)
	case file.Status == models.StatusRenamed:
		return skip{models.ReasonRenamed, "renamed from " + file.OldPath + " with no edits"}
	case file.Status == models.StatusCopied:
		return skip{models.ReasonRenamed, "copied from " + file.OldPath + " with no edits"}
	case file.Status == models.StatusAdded && file.NewMode == "":
		return skip{models.ReasonNotInPatch, "the patch names it but shows no lines: make the patch with diff -ruN"}
	case file.Status == models.StatusAdded:
		return skip{models.ReasonNoContent, "an empty file"}
	case file.OldMode != "" && file.NewMode != "" && file.OldMode != file.NewMode:
		return skip{models.ReasonNoContent, "only the mode changed, from " + file.OldMode + " to " + file.NewMode}
	default:
		return skip{models.ReasonNoContent, "no lines changed"}
	}
}

// binary tells a true binary from text that the diff calls binary, which a review should have read.
func (s selector) binary(ctx context.Context, file models.File) skip {
	trueBinary := skip{models.ReasonBinary, "a binary file"}
	if pathkind.IsBinary(file.Path) {
		return trueBinary
	}
	content, err := s.newContent(ctx, file)
	old, _ := s.oldContent(ctx, file)
	switch {
	case path.Ext(file.Path) == ".ts" && bytes.HasPrefix(content, []byte("G@")):
		return trueBinary // An MPEG transport stream, which shares its extension with TypeScript.
	case isPlainText(content), err != nil && pathkind.IsText(file.Path):
		const advice = "review the commits, or use git diff --text"
		return skip{models.ReasonNotInPatch, "the diff calls this text file binary and leaves out its lines: " + advice}
	case pathkind.IsText(file.Path), isScript(content), isPlainText(old) && !IsLFSPointer(old):
		return skip{models.ReasonEncoding, "it should be text, but is full of NUL or other odd bytes: " + encodingAdvice}
	default:
		return trueBinary
	}
}

// hasBinaryLines reports whether the lines are those of a binary file that git
// took for text because it has no NUL near its start, as is usual for a PDF.
func hasBinaryLines(file models.File) bool {
	looksBinary := func(lines []string) bool {
		text := strings.Join(lines, "\n")
		return len(lines) == 0 || !utf8.ValidString(text) && !isScript([]byte(text)) &&
			strings.ContainsFunc(text, isControl)
	}
	if pathkind.IsText(file.Path) {
		return false
	}
	before, after := oldSide(file.Hunks...), newSide(file.Hunks...)
	if pathkind.IsBinary(file.Path) {
		return slices.ContainsFunc(slices.Concat(before, after), func(l string) bool { return !utf8.ValidString(l) })
	}
	return looksBinary(before) && looksBinary(after)
}
