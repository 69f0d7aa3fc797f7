package git

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path"
	"slices"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"sotto/models"
)

// reveal gives its lines back to a text file that passes for binary, because of
// a stray NUL in a comment or because its old version was binary.
func (d *Diff) reveal(ctx context.Context, file models.File) (models.File, error) {
	if !file.Binary || file.Status == models.StatusDeleted {
		return file, nil
	}
	content, err := d.ReadFile(ctx, file.Path)
	if err != nil || !isText(content) {
		return file, ctx.Err()
	}
	old, _ := d.ReadOldFile(ctx, cmp.Or(file.OldPath, file.Path)) // One that cannot be read counts as no text.
	isSource := drivers()[path.Ext(file.Path)] != ""
	if !isSource && !isPlainText(old) && !isPlainText(content) {
		return file, nil
	}
	files, err := d.compare(ctx, d.repo.scratch, []models.File{file}, "--unified=3", "--text")
	i := slices.IndexFunc(files, func(f models.File) bool { return f.Path == file.Path })
	if err != nil || i < 0 {
		return file, err
	}
	file.Binary, file.Hunks = false, files[i].Hunks
	if !isText(old) {
		file.Hunks = withoutRemoved(file.Hunks)
	}
	return file, nil
}

// isText allows one byte in twenty to be a NUL or not UTF-8.
func isText(content []byte) bool {
	odd := bytes.Count(content, []byte{0}) + len(content) - len(bytes.ToValidUTF8(content, nil))
	return len(content) > 0 && odd*20 <= len(content)
}

func isPlainText(content []byte) bool { return len(content) > 0 && bytes.IndexByte(content, 0) < 0 }

// showNULs puts a symbol in place of each NUL, by which the parser would know
// the file for binary.
func showNULs(patch io.Reader) io.Reader {
	return transform.NewReader(patch, runes.Map(func(r rune) rune { return cmp.Or(r, '␀') }))
}

func withoutRemoved(hunks []models.Hunk) []models.Hunk {
	for i, h := range hunks {
		hunks[i] = models.Hunk{Lines: slices.DeleteFunc(h.Lines, func(l models.Line) bool { return l.Kind == models.LineRemoved })}
	}
	return slices.DeleteFunc(hunks, func(h models.Hunk) bool { return len(h.Lines) == 0 })
}
