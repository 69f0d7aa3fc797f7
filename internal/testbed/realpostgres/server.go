// Package realpostgres runs a throw-away PostgreSQL on loopback, for tests.
package realpostgres

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"sotto/internal/testbed/process"
)

const (
	superuser    = "sotto"
	startTimeout = 2 * time.Minute
	// stopSignal ends the server at once. Unlike SIGKILL, it lets it free its shared memory.
	stopSignal = syscall.SIGQUIT
)

// A Server is a running PostgreSQL. It does not sync its data, which Stop removes.
type Server struct {
	dir, port, password string
	account             *syscall.SysProcAttr
	process             *os.Process
	exited              <-chan struct{}
	databases           atomic.Int64
}

// Start makes a fresh cluster with the programs on PATH, and waits until it
// takes connections. On Linux it ends with the process that started it.
func Start() (*Server, error) {
	for _, program := range []string{"initdb", "postgres", "createdb"} {
		if _, err := exec.LookPath(program); err != nil {
			return nil, fmt.Errorf("find PostgreSQL, which `make test` fetches: %w", err)
		}
	}
	dir, err := os.MkdirTemp("", "postgres-")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, password: rand.Text()}
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, fmt.Errorf("start PostgreSQL: %w", err)
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) (err error) {
	if err := os.WriteFile(s.path("password"), []byte(s.password), 0o600); err != nil {
		return err
	}
	if s.account, err = chooseAccount(s.dir, s.path("password")); err != nil {
		return err
	}
	initdb := s.command(ctx, "initdb", "--pgdata=data", "--username="+superuser, "--pwfile=password",
		"--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync")
	initdb.SysProcAttr = s.account
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, out)
	}
	if s.port, err = process.FreePort(); err != nil {
		return err
	}
	return s.serve(ctx)
}

// command leaves out the user's own PG variables, which might name a real server.
func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PG") })
	env = append(env, "LC_ALL=C", "TZ=UTC", "PGPASSWORD="+s.password)
	cmd.Dir, cmd.Env = s.dir, env
	return cmd
}

func (s *Server) serve(ctx context.Context) error {
	log, err := os.Create(s.path("log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command(context.WithoutCancel(ctx), "postgres", "-D", "data", "--listen_addresses=127.0.0.1",
		"--port="+s.port, "--unix_socket_directories=", "--max_connections=300", "--fsync=off", "--full_page_writes=off")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, s.account
	if s.exited, err = process.Start(cmd); err != nil {
		return err
	}
	s.process = cmd.Process
	ready := func() bool { return strings.Contains(s.log(), "ready to accept connections") }
	if err := process.Await(ctx, s.exited, ready); err != nil {
		return fmt.Errorf("%w: %s", err, s.log())
	}
	return nil
}

// NewDatabase returns the URL of a fresh, empty database, which lasts until Stop.
func (s *Server) NewDatabase(tb testing.TB) string {
	tb.Helper()
	name := fmt.Sprint("test", s.databases.Add(1))
	createdb := s.command(tb.Context(), "createdb", "--host=127.0.0.1", "--port="+s.port, "--username="+superuser,
		"--no-password", name)
	if out, err := createdb.CombinedOutput(); err != nil {
		tb.Fatalf("createdb: %v: %s", err, out)
	}
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%s/%s?sslmode=disable", superuser, s.password, s.port, name)
}

// Stop ends the server and removes its data. A second call does nothing.
func (s *Server) Stop() {
	if s.process != nil {
		if s.process.Signal(stopSignal) != nil {
			_ = s.process.Kill()
		}
		<-s.exited
	}
	_ = os.RemoveAll(s.dir)
}

func (s *Server) log() string {
	data, _ := os.ReadFile(s.path("log"))
	return string(data)
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }
