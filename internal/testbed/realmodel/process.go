package realmodel

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"sotto/internal/testbed/process"
)

const (
	startTimeout = 2 * time.Minute
	stopTimeout  = 10 * time.Second
)

// A Server is a running model server on loopback.
type Server struct {
	URL string

	cancel context.CancelFunc
	exited chan struct{}
}

// Stop ends the server and waits for it. It may be called more than once.
func (s *Server) Stop() {
	s.cancel()
	<-s.exited
}

// A program says how to run a server, and how to tell that it is ready.
type program struct {
	name      string
	args, env []string
	port      string
	readyPath string
}

// start runs the program until Stop. The context limits only the start.
func (p program) start(ctx context.Context) (*Server, error) {
	log, err := os.CreateTemp("", p.name+"-*.log")
	if err != nil {
		return nil, err
	}
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{URL: "http://127.0.0.1:" + p.port, cancel: cancel, exited: make(chan struct{})}
	cmd := exec.CommandContext(life, p.name, p.args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = p.env, log, log
	// On an interrupt or SIGTERM, unlike a kill, Ollama stops its runners too.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = stopTimeout
	process.EndWithParent(cmd, syscall.SIGTERM)
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, errors.Join(fmt.Errorf("start %s (`make test` installs it): %w",
			p.name, err), log.Close(), os.Remove(log.Name()))
	}
	var output []byte
	go func() {
		defer close(s.exited)
		_ = cmd.Wait() // It always ends by a signal or a fault that the log tells of.
		output, _ = os.ReadFile(log.Name())
		_ = errors.Join(log.Close(), os.Remove(log.Name()))
	}()
	if err := s.await(ctx, p.readyPath); err != nil {
		s.Stop()
		return nil, fmt.Errorf("start %s: %w\n%s", p.name, err, output[max(0, len(output)-2000):])
	}
	return s, nil
}

func (s *Server) await(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+path, nil)
	if err != nil {
		return err
	}
	return process.Await(ctx, s.exited, func() bool {
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return false
		}
		resp.Body.Close()
		return resp.StatusCode == http.StatusOK
	})
}
