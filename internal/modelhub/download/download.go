// Package download fetches large files of known size and checksum, resuming where an earlier try stopped.
package download

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"sotto/internal/modelhub/progress"
)

const (
	maxTries     = 3
	stallTimeout = 5 * time.Minute // a mirror may say nothing until it has the file itself
)

// errChecksum reports a download that is not the file that was promised.
var errChecksum = errors.New("the checksum does not match")

// A StatusError is a server's refusal.
type StatusError struct{ Code int }

func (e StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.Code, http.StatusText(e.Code))
}

// A File says where to get a file and how to recognise it.
type File struct {
	Name string // its path within the folder
	URL  string
	Size int64
	Sum  string // in hex: its SHA-256, or the SHA-1 that git gives it as a blob
}

// All fetches files into dir, after checking that they fit. Only a file whose checksum is right gets its own name.
// What an interrupted call fetched is kept for the next.
func All(ctx context.Context, client *http.Client, dir string, files []File, printer *progress.Printer) error {
	var total, missing int64
	for _, file := range files {
		if !filepath.IsLocal(file.Name) {
			return fmt.Errorf("refusing %q, which would lie outside the download folder", file.Name)
		}
		path := filepath.Join(dir, file.Name)
		total += file.Size
		missing += max(0, file.Size-sizeOf(path)-sizeOf(partialPath(path)))
	}
	if err := CheckSpace(dir, missing); err != nil {
		return err
	}
	defer printer.End()
	var before int64
	for _, file := range files {
		report := func(done int64) { printer.Transfer("Downloading", before+done, total) }
		if err := file.fetch(ctx, client, filepath.Join(dir, file.Name), report); err != nil {
			return fmt.Errorf("download %q: %w", file.Name, err)
		}
		report(file.Size)
		before += file.Size
	}
	return nil
}

func (f File) fetch(ctx context.Context, client *http.Client, path string, report func(int64)) error {
	if f.verify(path) == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	part := partialPath(path)
	for try := 1; ; try++ {
		resumed := sizeOf(part) > 0
		err := f.resume(ctx, client, part, report)
		if err == nil {
			err = f.verify(part)
		}
		if err == nil {
			return os.Rename(part, path)
		}
		if errors.Is(err, errChecksum) {
			// Only a resumed download is worth another try, as the fault may lie in the bytes that were kept.
			if removeErr := os.Remove(part); removeErr != nil || !resumed {
				return errors.Join(err, removeErr)
			}
		}
		if try == maxTries || !isTemporary(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Duration(try) * 500 * time.Millisecond):
		}
	}
}

func isTemporary(err error) bool {
	if status, ok := errors.AsType[StatusError](err); ok {
		return status.Code >= http.StatusInternalServerError || status.Code == http.StatusTooManyRequests
	}
	_, onDisk := errors.AsType[*fs.PathError](err)
	return !onDisk
}

// resume appends to part the bytes that it lacks.
func (f File) resume(ctx context.Context, client *http.Client, part string, report func(int64)) error {
	have := sizeOf(part)
	if have > 0 && have >= f.Size {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing arrived for %s", stallTimeout)) })
	defer stall.Stop()

	response, err := get(ctx, client, f.URL, have)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	mode := os.O_APPEND
	if response.StatusCode != http.StatusPartialContent {
		have = 0
		mode = os.O_TRUNC
	}
	out, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	counter := &progress.Counter{Bytes: have, Report: func(done int64) {
		stall.Reset(stallTimeout)
		report(done)
	}}
	_, err = io.Copy(io.MultiWriter(out, counter), io.LimitReader(response.Body, f.Size-have))
	return errors.Join(err, out.Close())
}

func get(ctx context.Context, client *http.Client, address string, from int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	response, err := client.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return nil, urlErr.Err // after a redirect, the address holds a signature
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		response.Body.Close()
		return nil, StatusError{response.StatusCode}
	}
	return response, nil
}

func (f File) verify(path string) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	sum := f.newHash()
	if _, err := io.Copy(sum, in); err != nil {
		return err
	}
	if got := hex.EncodeToString(sum.Sum(nil)); got != f.Sum {
		return fmt.Errorf("%w: got %q, want %q", errChecksum, got, f.Sum)
	}
	return nil
}

func (f File) newHash() hash.Hash {
	if len(f.Sum) != hex.EncodedLen(sha1.Size) {
		return sha256.New()
	}
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", f.Size)
	return sum
}

func partialPath(path string) string { return path + ".part" }

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
