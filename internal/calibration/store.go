package calibration

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sotto/review"
)

const version = 1

// A Setup is what scores depend on, and so what a calibration is valid for.
// Models are named by their digests, where the server gives them.
type Setup struct {
	Model       string `json:"model"`
	ScreenModel string `json:"screen_model"`
	View        string `json:"view"`
	Judge       string `json:"judge"`
}

// SetupOf returns the setup of a reviewer under a policy.
func SetupOf(r review.Reviewer, p review.Policy) Setup {
	return Setup{Model: identity(r.Model), ScreenModel: identity(r.ScreenModel), View: p.View, Judge: p.Judge}
}

func identity(m review.Model) string {
	switch {
	case m == nil:
		return ""
	case m.Info().Digest == "":
		return m.Info().Model
	default:
		return m.Info().Digest
	}
}

// path is part of the stored format.
func (s Setup) path(dataDir string) string {
	sum := sha256.Sum256([]byte(s.Model + "\n" + s.ScreenModel + "\n" + s.View + "\n" + s.Judge))
	return filepath.Join(Dir(dataDir), fmt.Sprintf("%x.json", sum[:8]))
}

// Dir returns the folder of a data folder that holds its calibrations.
func Dir(dataDir string) string { return filepath.Join(dataDir, "calibration") }

// Load returns the calibration that is stored for a setup, if there is one.
func Load(dataDir string, setup Setup) (c Calibration, ok bool, err error) {
	path := setup.path(dataDir)
	data, err := os.ReadFile(path)
	if dataDir == "" || errors.Is(err, fs.ErrNotExist) {
		return c, false, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err == nil && c.Version != version {
		err = fmt.Errorf("it has version %d, and this sotto reads version %d", c.Version, version)
	}
	if err != nil {
		return c, false, fmt.Errorf("read the calibration %s: %w; remove it, or run sotto eval --calibrate again", path, err)
	}
	return c, true, nil
}

// Save stores c in place of any other for its setup, and returns the file's path.
func (c Calibration) Save(dataDir string) (string, error) {
	if dataDir == "" {
		return "", errors.New("there is no home folder to keep the calibration in; set SOTTO_DATA_DIR")
	}
	path := c.Setup.path(dataDir)
	data, err := json.MarshalIndent(c, "", "  ")
	if err == nil {
		err = replace(path, append(data, '\n'))
	}
	if err != nil {
		return "", fmt.Errorf("store the calibration: %w", err)
	}
	return path, nil
}

// replace writes a file so that a reader, or another writer, meets all of it or none.
func replace(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
