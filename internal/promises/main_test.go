package promises

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sotto/internal/cli"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
)

// TestMain puts the test binary on PATH as sotto.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sotto": func() { os.Exit(cli.Main()) }})
}

// A shell runs sotto in a home of its own, with a fake model.
type shell struct {
	t         *testing.T
	dir, data string
	env       []string
}

func newShell(t *testing.T, env ...string) shell {
	dir := t.TempDir()
	data := filepath.Join(dir, "data")
	return shell{t, dir, data, slices.Concat([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "GIT_CONFIG_NOSYSTEM=1",
		"SOTTO_DATA_DIR=" + data, "SOTTO_REVIEW_QUOTE=free", "SOTTO_MODEL_URL=" + fakemodel.New(t, answer).URL,
	}, env)}
}

func (s shell) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "sotto", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, s.env, s.t.Output()
	return cmd
}

// run expects success, and returns standard output.
func (s shell) run(args ...string) string {
	s.t.Helper()
	out, err := s.command(args...).Output()
	expect.NoError(s.t, err)
	return string(out)
}

// A server is sotto serve.
type server struct {
	t   *testing.T
	url string
}

func (s shell) serve() server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(s.t, err)
	expect.NoError(s.t, listener.Close())
	cmd := s.command("serve", "--listen", listener.Addr().String())
	cmd.Env = slices.Concat([]string{"SOTTO_WEBHOOK_SECRET=a secret for deliveries", "SOTTO_KEEP_DAYS=36500"}, cmd.Env)
	expect.NoError(s.t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // The test's end kills it.
	}()
	s.t.Cleanup(func() { <-ended })
	srv := server{s.t, "http://" + listener.Addr().String()}
	expect.Eventually(s.t, "the server", func() bool {
		select {
		case <-ended:
			s.t.Fatal("the server did not start")
		default:
		}
		return srv.metrics() != ""
	})
	return srv
}

func (s server) metrics() string {
	resp, err := http.Get(s.url + "/metrics")
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return string(text)
}

// finish waits until the server has run a job, and has no more.
func (s server) finish() {
	s.t.Helper()
	ran, busy := regexp.MustCompile(`sotto_jobs_total\S+ [1-9]`), regexp.MustCompile(`sotto_queue_jobs\S+ [1-9]`)
	expect.Eventually(s.t, "the jobs to end", func() bool {
		return ran.MatchString(s.metrics()) && !busy.MatchString(s.metrics())
	})
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	expect.NoError(t, err)
	return data
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	expect.NoError(t, json.Unmarshal(data, &value))
	return value
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
