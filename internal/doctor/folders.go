package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sotto/internal/config"
	"sotto/internal/modelhub/download"
)

// A folder is one that sotto writes in.
type folder struct {
	name, path, variable string
	need                 int64
	// without says what cannot be done if it is unusable, and grade how grave that is.
	without string
	grade   func(detail, fix string) Check
}

func checkFolders(s config.Settings) []Check {
	const megabyte = 1 << 20
	return []Check{
		folder{
			"cache", s.CacheDir, "SOTTO_CACHE_DIR", int64(s.CacheMB) * megabyte, "no answer or fetched repository can be kept",
			topicFolder.misset,
		}.check(),
		folder{"data", s.DataDir, "SOTTO_DATA_DIR", megabyte, "no calibration can be stored", topicFolder.warning}.check(),
		folder{"temporary", os.TempDir(), "TMPDIR", megabyte, "no commits can be compared", topicFolder.misset}.check(),
	}
}

func (f folder) check() Check {
	fix := "set " + f.variable + " to a folder that this user can write in"
	if f.path == "" {
		return topicFolder.warning(fmt.Sprintf("this user has no home for a %s folder, so %s", f.name, f.without), fix)
	}
	existing := f.path
	if f.name != "temporary" { // sotto makes its own folders when it needs them.
		existing = nearest(f.path)
	}
	if err := tryWriting(existing); err != nil {
		return f.grade(fmt.Sprintf("the %s folder %s cannot be written in (%v), so %s", f.name, f.path, err, f.without), fix)
	}
	if err := download.CheckSpace(existing, f.need); err != nil {
		return topicFolder.warning(fmt.Sprintf("the %s folder: %v", f.name, err), "free some space, or set "+f.variable+
			" to a folder on another disk")
	}
	return topicFolder.ok("%s: %s", f.name, f.path)
}

// nearest returns path, or the closest folder above it that exists.
func nearest(path string) string {
	for {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
			return path
		}
		path = filepath.Dir(path)
	}
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".sotto-doctor-")
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err // The trial file's name would only confuse.
	} else if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
