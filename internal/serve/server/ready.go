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
	// checkLife keeps callers, who need no key, from loading the forge and the model server.
	checkLife = 2 * time.Second
	// leastRoom is more than a delivery takes. The database's own check may fit where one does not.
	leastRoom = 256 << 10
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
	}{"ok", s.check(context.WithoutCancel(r.Context()))}
	code := http.StatusOK
	for _, ok := range answer.Checks {
		if !ok {
			code, answer.Status = http.StatusServiceUnavailable, "error"
		}
	}
	send(w, code, answer)
}

func (s *Server) check(ctx context.Context) map[string]bool {
	s.ready.mu.Lock()
	defer s.ready.mu.Unlock()
	if time.Since(s.ready.checked) < checkLife {
		return s.ready.ok
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var group sync.WaitGroup
	var mu sync.Mutex
	ok := map[string]bool{}
	record := func(name string, err error) {
		if was, known := s.ready.ok[name]; err != nil && (was || !known) {
			s.Log.Warn("not ready", "check", name, "error", err)
		}
		mu.Lock()
		defer mu.Unlock()
		ok[name] = err == nil
	}
	group.Go(func() { record("database", s.Store.Ping(ctx)) })
	group.Go(func() { record("disk", errors.Join(hasRoom(s.Settings.DataDir), hasRoom(s.Settings.CacheDir))) })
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
	s.ready.ok, s.ready.checked = ok, time.Now()
	return ok
}

// hasRoom tries a write, which also meets a quota or a disk that has turned read-only.
func hasRoom(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".ready-")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, leastRoom))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}
