package chunker

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sotto/chunker/internal/patch"
	"sotto/models"
)

// MaxPatchBytes is the size of the largest patch that Parse reads. It also
// refuses one of over 5,000,000 lines or 100,000 files.
const MaxPatchBytes = 100 << 20

// ErrBadPatch is wrapped by every error that is the fault of the input: it is
// no patch, is cut off or damaged, or is too large.
var ErrBadPatch = errors.New("cannot read the patch")

// Parse reads a unified diff, as written by git, diff, svn or hg and then saved
// or pasted. A file that several commits touch is listed once, numbered as the
// last of them leaves it. Title and Description come from the commit messages,
// if there are any.
//
// Blank input, or an empty commit, gives a Change with no files. Every error
// but a failure of r itself wraps [ErrBadPatch].
func Parse(r io.Reader) (models.Change, error) {
	change, _, err := ParseSeries(r)
	return change, err
}

// ParseSeries is Parse, and also returns each of the patch's commits as a change of its own, the oldest first.
// Those show the lines that one commit adds and a later one removes.
func ParseSeries(r io.Reader) (change models.Change, commits []models.Change, err error) {
	text, err := readPatchText(r)
	if err != nil {
		return models.Change{}, nil, err
	}
	if change, commits, err = patch.Parse(text); err != nil {
		return models.Change{}, nil, fmt.Errorf("%w: %w", ErrBadPatch, err)
	}
	return change, commits, nil
}

// readPatchText reads r into one string, which the parsed lines then share.
func readPatchText(r io.Reader) (string, error) {
	if size := patchSizeHint(r); size <= MaxPatchBytes {
		var text strings.Builder
		text.Grow(int(size))
		limited := &io.LimitedReader{R: r, N: MaxPatchBytes + 1}
		if _, err := io.Copy(&text, transform.NewReader(limited, unicode.BOMOverride(transform.Nop))); err != nil {
			return "", fmt.Errorf("read the patch: %w", err)
		}
		if limited.N > 0 {
			return text.String(), nil
		}
	}
	return "", fmt.Errorf("%w: it is larger than the limit of %d MiB; %s", ErrBadPatch, MaxPatchBytes>>20,
		patch.SplitAdvice)
}

// patchSizeHint returns the size of r, or 0 if only reading it would tell.
func patchSizeHint(r io.Reader) int64 {
	switch r := r.(type) {
	case interface{ Len() int }:
		return int64(r.Len())
	case interface{ Stat() (fs.FileInfo, error) }:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}
