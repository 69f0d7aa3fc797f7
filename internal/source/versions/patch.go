package versions

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"sotto/models"
)

// A Checkout is the files that a patch was made against, or has been applied to.
type Checkout interface {
	ReadFile(ctx context.Context, path string) ([]byte, error)
}

// Patched returns the files after a patch, as far as they are known. The checkout may be nil. Of a file that it lacks,
// or that does not match the patch, only the lines in the patch are known.
func Patched(checkout Checkout, files []models.File) Tree {
	p := patched{checkout, map[string]models.File{}}
	for _, f := range files {
		p.files[f.Path] = f
	}
	return p
}

type patched struct {
	checkout Checkout
	files    map[string]models.File
}

func (p patched) Paths(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(p.files)), nil
}

func (p patched) ReadFile(ctx context.Context, path string) (data []byte, err error) {
	f, changed := p.files[path]
	if err = fs.ErrNotExist; p.checkout != nil && f.Status != models.StatusAdded && f.Status != models.StatusDeleted {
		data, err = p.checkout.ReadFile(ctx, path)
	}
	if !changed || f.Status == models.StatusDeleted {
		return data, err
	}
	var shown strings.Builder
	whole, matches := strings.ReplaceAll(string(data), "\r\n", "\n")+"\n", err == nil && len(data) <= maxManifestBytes
	const maxHunks = 200 // Each is a search of the whole file.
	for _, h := range f.Hunks {
		before, after := side(h, models.LineAdded), side(h, models.LineRemoved)
		shown.WriteString(after)
		if matches = matches && len(f.Hunks) <= maxHunks; matches && strings.Contains(whole, before) {
			whole = strings.Replace(whole, before, after, 1)
		} else {
			matches = matches && strings.Contains(whole, after)
		}
	}
	if matches {
		return []byte(whole), nil
	}
	return []byte(shown.String()), nil
}

func side(h models.Hunk, without models.LineKind) string {
	var b strings.Builder
	for _, l := range h.Lines {
		if l.Kind != without {
			b.WriteString(strings.TrimSuffix(l.Text, "\r") + "\n")
		}
	}
	return b.String()
}
