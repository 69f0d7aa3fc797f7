package calibration

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sotto/internal/cache"
)

const version = 1

// Dir returns the folder of a data folder that holds its calibrations and trials.
func Dir(dataDir string) string { return filepath.Join(dataDir, "calibration") }

// Load returns the calibration that is stored for a setup's models and levers, if there is one.
// It may have been fitted on other prompts.
func Load(dataDir string, setup Setup) (c Calibration, ok bool, err error) {
	if dataDir == "" {
		return c, false, nil
	}
	return readCalibration(setup.path(dataDir))
}

func readCalibration(path string) (c Calibration, ok bool, err error) {
	if ok, err = read(path, &c, &c.Version); err != nil {
		err = fmt.Errorf("read the calibration %s: %w; remove it, or run sotto eval --calibrate again", path, err)
	}
	return c, ok, err
}

// loadAll returns every calibration of one build of a model, and an error for each file that could
// not be read, which may or may not be that model's.
func loadAll(dataDir, model string) (all []Calibration, damaged []error) {
	entries, err := os.ReadDir(Dir(dataDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []error{fmt.Errorf("list the calibrations: %w", err)}
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" || strings.HasPrefix(entry.Name(), trialPrefix) ||
			strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if c, ok, err := readCalibration(filepath.Join(Dir(dataDir), entry.Name())); err != nil {
			damaged = append(damaged, err)
		} else if ok && c.Setup.Model == model {
			all = append(all, c)
		}
	}
	return all, damaged
}

// read decodes a stored file into value, whose version field is storedVersion. A missing file is no error.
func read(path string, value any, storedVersion *int) (ok bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err == nil && *storedVersion != version {
		err = fmt.Errorf("it has version %d, and this sotto reads version %d", *storedVersion, version)
	}
	return err == nil, err
}

// Save stores c in place of any other for its models and levers, and returns the file's path.
func (c Calibration) Save(dataDir string) (string, error) {
	if dataDir == "" {
		return "", errors.New("there is no home folder to keep the calibration in; set SOTTO_DATA_DIR")
	}
	path := c.Setup.path(dataDir)
	c.Made = time.Now().UTC()
	if err := writeJSON(path, c); err != nil {
		return "", fmt.Errorf("store the calibration: %w", err)
	}
	return path, nil
}

// writeJSON replaces a file atomically.
func writeJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return cache.WriteFile(path, append(data, '\n'))
}
