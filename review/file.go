package review

import (
	"unicode/utf8"

	"sotto/chunker"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

const modeSymlink = "120000"

// fileTitle names a file for the model, with what its lines alone would not show.
func fileTitle(file models.File) string {
	title := "File "
	switch {
	case file.Status == models.StatusDeleted:
		title = "Deleted file "
	case file.NewMode == modeSymlink:
		title = "Symbolic link "
	case file.Status == models.StatusAdded:
		title = "New file "
	}
	title += oneLine(file.Path)
	if pathkind.IsNotebook(file.Path) {
		title += " (the notebook's cells, without their outputs)"
	}
	if hasInvalidText(file) {
		title += " (not UTF-8: \ufffd stands for characters that cannot be shown, and is no defect)"
	}
	return title
}

// fileStatus describes a file in the list of a change's files.
func fileStatus(file models.File) string {
	if chunker.IsPointer(file) {
		return string(file.Status) + "; a submodule or a Git LFS file, whose content is stored elsewhere and not shown"
	}
	return string(file.Status)
}

// takesSuggestions reports whether UTF-8 text can replace lines of a file without corrupting it.
func takesSuggestions(file models.File) bool {
	return file.Status != models.StatusDeleted && file.NewMode != modeSymlink && !file.DiffedAsText &&
		!pathkind.IsNotebook(file.Path) && !hasInvalidText(file)
}

func hasInvalidText(file models.File) bool {
	for l := range models.Lines(file.Hunks) {
		if !utf8.ValidString(l.Text) {
			return true
		}
	}
	return false
}
