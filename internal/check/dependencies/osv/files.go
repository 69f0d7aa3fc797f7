package osv

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sotto/internal/check/dependencies/ecosystem"
)

// A part is some of a database that has one index: an archive, or all the records that are in files of their own.
type part struct {
	// name is the archive's path, or the database's.
	name    string
	archive bool
	files   []string
	// stamp changes whenever a file is added, removed or written.
	stamp [sha256.Size]byte
	// folder is the name of the ecosystem's folder that an all.zip is in, or else empty.
	folder string
}

func (p *part) addFile(path string, info fs.FileInfo) {
	p.files = append(p.files, path)
	p.stamp = sha256.Sum256(fmt.Appendf(p.stamp[:], "%q %d %d", path, info.Size(), info.ModTime().UnixNano()))
}

// A finder walks a database's folder. It follows links, with which a volume or an update is often put in place.
type finder struct {
	root     string
	archives []part
	loose    part
	// visited holds the real paths of the folders, so that a loop of links ends.
	visited map[string]bool
}

func findParts(ctx context.Context, path string) ([]part, error) {
	root, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f := finder{root: root, loose: part{name: root}, visited: map[string]bool{}}
	if err := f.visit(ctx, root); err != nil {
		return nil, err
	}
	if len(f.loose.files) == 0 {
		return f.archives, nil
	}
	return append(f.archives, f.loose), nil
}

func (f *finder) visit(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case err != nil:
		return err
	case info.IsDir():
		return f.visitFolder(ctx, path)
	case !info.Mode().IsRegular():
	case extension == ".json":
		f.loose.addFile(path, info)
	case extension == ".zip":
		archive := part{name: path, archive: true}
		archive.addFile(path, info)
		if folder := filepath.Dir(path); filepath.Base(path) == "all.zip" && path != f.root && folder != f.root {
			archive.folder, _, _ = strings.Cut(filepath.Base(folder), ":") // As in Maven:https:…, for another registry.
		}
		f.archives = append(f.archives, archive)
	}
	return nil
}

func (f *finder) visitFolder(ctx context.Context, path string) error {
	resolved, err := filepath.EvalSymlinks(path)
	if err = errors.Join(err, ctx.Err()); err != nil || f.visited[resolved] {
		return err
	}
	f.visited[resolved] = true
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, ".") || name == "lost+found" {
			continue
		}
		if err := f.visit(ctx, filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// neededParts leaves out the archives in other ecosystems' folders, some of which are very large. If each wanted
// ecosystem has an archive in a folder of its own, then no other all.zip is needed. If not, any other may be.
func neededParts(parts []part, wanted []ecosystem.Ecosystem) []part {
	isFor := func(p part, ecosystems ...ecosystem.Ecosystem) bool {
		return slices.ContainsFunc(ecosystems, func(e ecosystem.Ecosystem) bool {
			return strings.EqualFold(string(e), p.folder)
		})
	}
	lacking := slices.ContainsFunc(wanted, func(e ecosystem.Ecosystem) bool {
		return !slices.ContainsFunc(parts, func(p part) bool { return isFor(p, e) })
	})
	// Where no folder has an ecosystem's name, the folders' names say nothing.
	named := slices.ContainsFunc(parts, func(p part) bool { return isFor(p, ecosystem.All()...) })
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool {
		if p.folder != "" && named {
			return !isFor(p, wanted...)
		}
		return p.archive && filepath.Base(p.name) == "all.zip" && !lacking
	})
}
