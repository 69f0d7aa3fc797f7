package tools

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

const (
	micromambaVersion  = "2.5.0-1"
	micromambaReleases = "https://github.com/mamba-org/micromamba-releases/releases/download/"
	micromambaMaxBytes = 64 << 20
	micromambaWait     = 10 * time.Minute
)

type release struct{ asset, sha256 string }

func micromambaFor(platform string) (release, bool) {
	found, ok := map[string]release{
		"linux/amd64":  {"micromamba-linux-64", "dd9899873602972ae3b9ec02fc11b2fb1ab51f5eab5eacdf23ef385313f22491"},
		"linux/arm64":  {"micromamba-linux-aarch64", "534dd24fb57a8b72a79b883d69b959d7f1c7958be9918be9ddd907a0ffdfdf0e"},
		"darwin/amd64": {"micromamba-osx-64", "dc7e924d87d4c4c28bfa09e54c1115779099140c411a2766a8e617d8be285501"},
		"darwin/arm64": {"micromamba-osx-arm64", "1fb48de51d18d07b224ea2bf8d6b3b2e3262512affbcb7e8c0e3fe64b46f3e76"},
	}[platform]
	return found, ok
}

// HasMicromamba reports whether Install can work without first downloading micromamba.
func (f Folder) HasMicromamba() bool { return f.findMicromamba() != "" }

func (f Folder) findMicromamba() string {
	for _, name := range []string{"micromamba", f.ownMicromamba()} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func (f Folder) ownMicromamba() string {
	return filepath.Join(f.Dir, "micromamba-"+micromambaVersion, "micromamba")
}

func (f Folder) micromamba(ctx context.Context) (string, error) {
	if path := f.findMicromamba(); path != "" {
		return path, nil
	}
	platform := runtime.GOOS + "/" + runtime.GOARCH
	pinned, ok := micromambaFor(platform)
	if !ok {
		return "", fmt.Errorf("this target needs Linux or macOS on amd64 or arm64, not %s; on Windows, use WSL", platform)
	}
	f.Printer.Step("Downloading micromamba " + micromambaVersion)
	if err := pinned.install(ctx, micromambaReleases+micromambaVersion, f.ownMicromamba()); err != nil {
		return "", fmt.Errorf("download micromamba: %w\nPut micromamba on PATH yourself, then run make again", err)
	}
	return f.ownMicromamba(), nil
}

// install writes the program to path only if its checksum is right.
func (r release) install(ctx context.Context, baseURL, path string) error {
	ctx, cancel := context.WithTimeout(ctx, micromambaWait)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, baseURL+"/"+r.asset, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", request.URL, response.Status)
	}
	program, err := io.ReadAll(io.LimitReader(response.Body, micromambaMaxBytes))
	if err != nil {
		return err
	}
	if got := fmt.Sprintf("%x", sha256.Sum256(program)); got != r.sha256 {
		return fmt.Errorf("its SHA-256 is %s, not the pinned %s", got, r.sha256)
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path+".part", program, 0o755)); err != nil {
		return err
	}
	return os.Rename(path+".part", path)
}
