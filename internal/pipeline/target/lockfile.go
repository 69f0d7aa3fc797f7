package target

import (
	"encoding/json"
	"strings"

	"sotto/internal/check/dependencies/lockfile"
	"sotto/models"
)

// isLockfile reports whether a new file is what its name says: a list of packages that the dependencies check
// can read, or else JSON, which cannot hold a program.
func isLockfile(file models.File) bool {
	var text strings.Builder
	for l := range models.Lines(file.Hunks) {
		if l.Kind != models.LineRemoved {
			text.WriteString(l.Text + "\n")
		}
	}
	if json.Valid([]byte(lockfile.Clean(text.String()))) {
		return true
	}
	format, known := lockfile.FormatOf(file.Path)
	if !known {
		return false
	}
	packages, err := format.Read(text.String())
	return err == nil && len(packages) > 0
}
