package fix

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"sotto/internal/fix/record"
)

const folder = "fixes"

// Save writes a run's record, with its transcripts, to a new file in the data
// folder. It removes those that are older than keep.
func Save(dataDir string, r record.Record, keep time.Duration) (path string, err error) {
	if dataDir == "" {
		return "", errors.New("there is no home folder; set SOTTO_DATA_DIR")
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(dataDir, folder)
	path = filepath.Join(dir, fmt.Sprintf("%.12s-%.6x.json", r.Base, sha256.Sum256(data)))
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
			if err := os.Remove(filepath.Join(dir, entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return path, err
			}
		}
	}
	return path, err
}
