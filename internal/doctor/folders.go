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
	// without says what cannot be done if the folder is unusable, and report makes the check for that.
	without string
	report  func(detail, fix string) Check
}

func checkFolders(s config.Settings) []Check {
	const megabyte = 1 << 20
	return []Check{
		folder{
			name: "cache", path: s.CacheDir, variable: "SOTTO_CACHE_DIR", need: int64(s.CacheMB) * megabyte,
			without: "no answer or fetched repository can be kept", report: topicFolder.badSetting,
		}.check(),
		folder{
			name: "data", path: s.DataDir, variable: "SOTTO_DATA_DIR", need: megabyte,
			without: "no calibration can be stored", report: topicFolder.warning,
		}.check(),
		folder{
			name: "temporary", path: os.TempDir(), variable: "TMPDIR", need: megabyte,
			without: "no commits can be compared", report: topicFolder.badSetting,
		}.check(),
	}
}

func (f folder) check() Check {
	fix := "set " + f.variable + " to a folder that this user can write in"
	if f.path == "" {
		return topicFolder.warning(fmt.Sprintf("this user has no home for a %s folder, so %s", f.name, f.without), fix)
	}
	existing := f.path
	if f.name != "temporary" { // sotto makes its own folders when it needs them.
		existing = nearestExisting(f.path)
	}
	if err := tryWriting(existing); err != nil {
		return f.report(fmt.Sprintf("the %s folder %s cannot be written in (%v), so %s", f.name, f.path, err, f.without), fix)
	}
	if err := download.CheckSpace(existing, f.need); err != nil {
		return topicFolder.warning(fmt.Sprintf("the %s folder: %v",
			f.name, err), "free some space, or set "+f.variable+" to a folder on another disk")
	}
	return topicFolder.ok("%s: %s", f.name, f.path)
}

// nearestExisting returns path, or the closest folder above it that exists.
func nearestExisting(path string) string {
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
