// Package realgitea runs a throwaway Gitea on loopback, for tests and the demo.
package realgitea

import (
	"context"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"sotto/internal/testbed/process"
)

const startTimeout = 2 * time.Minute

// Options say how the server is reached.
type Options struct {
	// SubPath, such as "/git", puts the server below that path.
	SubPath string
	// TLS serves HTTPS with a certificate from a private authority.
	TLS bool
}

// A Server is a running Gitea behind a reverse proxy, as in most real sites.
type Server struct {
	// URL is the home page, without a final slash.
	URL string
	// CAFile holds the certificate's authority if TLS was asked for.
	CAFile string
	// Admin is the site's administrator.
	Admin User

	program, dir string
	proxyServer  *httptest.Server
	process      *os.Process
	exited       <-chan struct{}
}

// Start runs a fresh Gitea with its data in a new folder below dir, and waits
// until it answers. The context bounds the start alone; call Stop to end it.
func Start(ctx context.Context, dir string, opts Options) (*Server, error) {
	program, err := exec.LookPath("gitea")
	if err != nil {
		return nil, fmt.Errorf("find Gitea, which `make test` and `make demo` fetch: %w", err)
	}
	s := &Server{}
	if s.program, err = filepath.Abs(program); err != nil {
		return nil, err
	}
	if s.dir, err = newFolder(dir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.start(ctx, opts); err != nil {
		s.Stop()
		return nil, fmt.Errorf("start Gitea: %w", err)
	}
	return s, nil
}

func newFolder(parent string) (string, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(parent, 0o750); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "gitea-")
}

func (s *Server) start(ctx context.Context, opts Options) error {
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	if err := s.startProxy(port, opts); err != nil {
		return err
	}
	if err := os.WriteFile(s.path("app.ini"), fmt.Appendf(nil, settings, port, s.URL), 0o600); err != nil {
		return err
	}
	s.Admin = User{Login: "site-admin", Password: rand.Text()}
	for _, args := range [][]string{
		{"migrate"},
		{
			"admin", "user", "create", "--admin", "--username", s.Admin.Login, "--password", s.Admin.Password,
			"--email", "admin@example.com", "--must-change-password=false",
		},
	} {
		if out, err := s.command(ctx, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("gitea %s: %w: %s", args[0], err, out)
		}
	}
	if err := s.serve(ctx); err != nil {
		return err
	}
	s.Admin.Token, err = s.AddToken(ctx, s.Admin, "all")
	return err
}

// settings is app.ini. The weak password hash and the database as the search index only save time.
const settings = `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %s
ROOT_URL = %s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[queue]
TYPE = channel
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[indexer]
ISSUE_INDEXER_TYPE = db
[service]
DISABLE_REGISTRATION = true
[repository]
DEFAULT_BRANCH = main
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

func (s *Server) startProxy(port string, opts Options) error {
	quiet := log.New(io.Discard, "", 0)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
	proxy.Transport, proxy.ErrorLog = &http.Transport{}, quiet
	subPath := strings.TrimSuffix("/"+strings.Trim(opts.SubPath, "/"), "/")
	s.proxyServer = httptest.NewUnstartedServer(http.StripPrefix(subPath, proxy))
	s.proxyServer.Config.ErrorLog = quiet
	if !opts.TLS {
		s.proxyServer.Start()
		s.URL = s.proxyServer.URL + subPath
		return nil
	}
	s.proxyServer.StartTLS()
	s.URL, s.CAFile = s.proxyServer.URL+subPath, s.path("ca.pem")
	certificate := &pem.Block{Type: "CERTIFICATE", Bytes: s.proxyServer.Certificate().Raw}
	return os.WriteFile(s.CAFile, pem.EncodeToMemory(certificate), 0o600)
}

func (s *Server) command(ctx context.Context, args ...string) *exec.Cmd {
	args = append([]string{"--config", s.path("app.ini")}, args...)
	cmd := exec.CommandContext(ctx, s.program, args...) //nolint:gosec // The arguments are fixed here.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") || strings.HasPrefix(v, "GITEA_")
	})
	cmd.Env = slices.Concat(env, []string{"GITEA_WORK_DIR=" + s.dir, "HOME=" + s.dir})
	cmd.Dir = s.dir
	return cmd
}

// serve starts the web process and waits until it is healthy.
func (s *Server) serve(ctx context.Context) error {
	output, err := os.Create(s.path("web.log"))
	if err != nil {
		return err
	}
	cmd := s.command(context.WithoutCancel(ctx), "web")
	cmd.Stdout, cmd.Stderr = output, output
	process.EndWithParent(cmd, syscall.SIGKILL)
	s.exited, err = process.Start(cmd)
	_ = output.Close()
	if err != nil {
		return err
	}
	s.process = cmd.Process
	healthy := func() bool { return s.API(ctx, User{}, http.MethodGet, "/version", nil, nil) == nil }
	if err := process.Await(ctx, s.exited, healthy); err != nil {
		return fmt.Errorf("%w: %s", err, s.output())
	}
	return nil
}

// HTTPClient returns a client that trusts the server's certificate.
func (s *Server) HTTPClient() *http.Client { return s.proxyServer.Client() }

// output returns the warnings and errors that Gitea has written.
func (s *Server) output() string {
	data, _ := os.ReadFile(s.path("web.log"))
	return string(data)
}

// Stop ends the server and removes its data. A second call does nothing.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Kill()
		<-s.exited
	}
	if s.proxyServer != nil {
		s.proxyServer.Close()
	}
	_ = os.RemoveAll(s.dir)
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }
