package server

import (
	"context"
	"errors"
	"net/http"
	"os"
	"sync"
	"time"

	"sotto/internal/config"
)

const (
	checkTimeout = 4 * time.Second
	// checkTTL is how long a result is reused, so that callers, who need no key, cannot flood the forge or the model.
	checkTTL = 2 * time.Second
	// minFreeBytes is more than a delivery takes. The database's own check can succeed with less.
	minFreeBytes = 256 << 10
)

// A readiness is the latest result of the checks.
type readiness struct {
	mu      sync.Mutex
	checked time.Time
	ok      map[string]bool
}

// readyz says which of the database, the disk, the model and the forges can be used. The log says why not.
func (s *Server) readyz(w http.ResponseWriter, r *http.Request) {
	answer := struct {
		Status string          `json:"status"`
		Checks map[string]bool `json:"checks"`
	}{"ok", s.checkReady(context.WithoutCancel(r.Context()))}
	code := http.StatusOK
	for _, ok := range answer.Checks {
		if !ok {
			code = http.StatusServiceUnavailable
			answer.Status = "error"
		}
	}
	send(w, code, answer)
}

func (s *Server) checkReady(ctx context.Context) map[string]bool {
	s.ready.mu.Lock()
	defer s.ready.mu.Unlock()
	if time.Since(s.ready.checked) < checkTTL {
		return s.ready.ok
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var group sync.WaitGroup
	var mu sync.Mutex
	ok := map[string]bool{}
	record := func(name string, err error) {
		if wasOK, known := s.ready.ok[name]; err != nil && (wasOK || !known) {
			s.Log.Warn("not ready", "check", name, "error", err)
		}
		mu.Lock()
		defer mu.Unlock()
		ok[name] = err == nil
	}
	group.Go(func() { record("database", s.Store.Ping(ctx)) })
	group.Go(func() {
		record("disk", errors.Join(checkWritable(s.Settings.DataDir), checkWritable(s.Settings.CacheDir)))
	})
	group.Go(func() {
		_, err := s.Models.Open(ctx, config.Subject{})
		record("model", err)
	})
	for kind, f := range s.Forges {
		group.Go(func() {
			_, err := f.Identify(ctx)
			record(kind, err)
		})
	}
	group.Wait()
	s.ready.ok = ok
	s.ready.checked = time.Now()
	return ok
}

// checkWritable tries a write, and so also detects a quota or a disk that has turned read-only.
func checkWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".ready-")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, minFreeBytes))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}
