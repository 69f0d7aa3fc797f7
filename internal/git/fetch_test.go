package git

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"sotto/internal/testbed/gitrepo"
)

const testToken = "s3cret-token"

// backend serves a repository at /.git to those who have the token.
func backend(t *testing.T, dir string) http.Handler {
	git := &cgi.Handler{
		Path: must(exec.LookPath("git"))(t), Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "token "+testToken {
			w.Header().Set("WWW-Authenticate", "Basic")
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		git.ServeHTTP(w, r)
	})
}

func serve(t *testing.T, h http.Handler) Remote {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return Remote{URL: server.URL + "/.git", Authorization: "token " + testToken}
}

func fetched(t *testing.T, cache string, remote Remote, refs ...string) *Repo {
	t.Helper()
	return closing(t, must(Fetch(t.Context(), cache, remote, refs...))(t))
}

func wantRef(t *testing.T, r *Repo, ref, want string) {
	t.Helper()
	if got := must(r.Resolve(t.Context(), ref))(t); got != want {
		t.Errorf("%s is %s, want %s", ref, got, want)
	}
}

func TestFetch(t *testing.T) {
	const pull = "refs/pull/7/head"
	g, root, main, topic := forked(t)
	g.Git("update-ref", pull, topic)
	remote, cache := serve(t, backend(t, g.Dir)), filepath.Join(t.TempDir(), "cache")
	g.Write(".git/global", "[url \""+remote.URL+"/elsewhere\"]\ninsteadOf = "+remote.URL+"\n")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(g.Dir, ".git", "global"))
	t.Setenv("GIT_TRACE_CURL", filepath.Join(cache, "trace"))
	t.Setenv("GIT_TRACE_REDACT", "0")

	first := fetched(t, cache, remote, pull, "refs/heads/main", "refs/heads/topic")
	wantFiles(t, must(first.Between(t.Context(), "refs/heads/main", pull))(t), "added one [1]", "added two [1]")

	g.Git("update-ref", pull, root)
	g.Git("branch", "-m", "topic", "topic/next")
	leftover := filepath.Join(first.original.dir, localRef(pull)+".lock")
	must(leftover, os.WriteFile(leftover, nil, 0o600))(t)
	second := fetched(t, cache, remote, pull, "refs/heads/topic/next", main)
	wantRef(t, second, pull, root)
	wantRef(t, second, "refs/heads/topic/next", topic)
	wantRef(t, first, pull, topic)

	for path := range snapshot(t, cache) {
		if strings.Contains(string(must(os.ReadFile(path))(t)), testToken) {
			t.Errorf("the token is in %s", path)
		}
	}
	if mode := must(os.Stat(cache))(t).Mode().Perm(); mode != 0o700 && runtime.GOOS != "windows" {
		t.Errorf("the cache's mode is %o", mode)
	}
	for _, ref := range []string{"refs/heads/none", "--all", "refs/*", "a:b"} {
		if _, err := Fetch(t.Context(), cache, remote, ref); !errors.Is(err, ErrUnknownRevision) {
			t.Errorf("%s: got %v", ref, err)
		}
	}
}

func TestFetchSHA256(t *testing.T) {
	g := gitrepo.New(t)
	g.Dir = t.TempDir()
	g.Git("init", "-q", "--object-format=sha256", "--initial-branch=main")
	g.Write("a", "a\n")
	g.Commit("Root")
	remote, cache := serve(t, backend(t, g.Dir)), t.TempDir()
	for range 2 {
		wantFiles(t, must(fetched(t, cache, remote, "refs/heads/main").Range(t.Context(), "refs/heads/main"))(t),
			"added a [1]")
	}
}

func TestFetchesAtOnce(t *testing.T) {
	g, _, main, _ := forked(t)
	remote, cache := serve(t, backend(t, g.Dir)), t.TempDir()
	var group errgroup.Group
	repos := make([]*Repo, 4)
	for i := range repos {
		group.Go(func() (err error) {
			repos[i], err = Fetch(t.Context(), cache, remote, "refs/heads/main")
			return err
		})
	}
	for _, r := range must(repos, group.Wait())(t) {
		wantRef(t, closing(t, r), "refs/heads/main", main)
	}
}

func TestFetchOverTLS(t *testing.T) {
	g, _, main, _ := forked(t)
	server := httptest.NewUnstartedServer(backend(t, g.Dir))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	remote := Remote{URL: server.URL + "/.git", Authorization: "token " + testToken}
	t.Setenv("GIT_SSL_NO_VERIFY", "1")
	if _, err := Fetch(t.Context(), t.TempDir(), remote, "refs/heads/main"); err == nil ||
		!strings.Contains(err.Error(), "SOTTO_CA_FILE") {
		t.Errorf("got %v from an unknown CA", err)
	}
	g.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	remote.CAFile = filepath.Join(g.Dir, "ca.pem")
	wantRef(t, fetched(t, t.TempDir(), remote, "refs/heads/main"), "refs/heads/main", main)
}

func TestFetchFailures(t *testing.T) {
	g, _, _, _ := forked(t)
	var strayed atomic.Bool
	other := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	anonymous := serve(t, backend(t, g.Dir))
	anonymous.Authorization = ""
	stalled := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	stalled.stall = time.Second
	for want, remote := range map[string]Remote{
		"access denied": anonymous,
		"redirects":     serve(t, http.RedirectHandler(other.URL+"/info/refs?service=git-upload-pack", http.StatusFound)),
		"too slow":      stalled,
		"bad token [token]": serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, fmt.Sprint("bad ", r.Header.Get("Authorization")), http.StatusInternalServerError)
		})),
		"no user":       {URL: strings.Replace(other.URL, "//", "//me:"+testToken+"@", 1)},
		"line break":    {URL: other.URL, Authorization: testToken + "\n"},
		"http or https": {URL: g.Dir},
		"no PEM":        {URL: other.URL, CAFile: filepath.Join(g.Dir, "root")},
	} {
		_, err := Fetch(t.Context(), t.TempDir(), remote, "refs/heads/main")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testToken) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if strayed.Load() {
		t.Error("a request reached the other server")
	}
}

func TestAFailedFetchGivesItsRoomBack(t *testing.T) {
	g, cache := gitrepo.New(t), t.TempDir()
	for i := range 200 { // Git keeps this many objects as a pack.
		g.Write(fmt.Sprint(i), rand.Text())
	}
	head := g.Commit("Start")
	whole := backend(t, g.Dir)
	var cut atomic.Bool
	remote := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		whole.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		body := answer.Body.Bytes()
		if at := bytes.Index(body, []byte("PACK")); at >= 0 && cut.Load() { // One packet of the pack, and no more.
			body = fmt.Appendf(nil, "000dpackfile\n%04x\x01%s0000", 4+1+100, body[at:at+100])
		}
		_, _ = w.Write(body)
	}))
	wantNoPart := func() {
		t.Helper()
		for path := range snapshot(t, cache) {
			if strings.Contains(filepath.Base(path), "tmp") {
				t.Errorf("%s was left", path)
			}
		}
	}
	cut.Store(true)
	if _, err := Fetch(t.Context(), cache, remote, "refs/heads/main"); err == nil ||
		!strings.Contains(err.Error(), "index-pack") {
		t.Fatalf("got %v", err)
	}
	wantNoPart()

	// A process that is killed leaves these.
	objects := filepath.Join(cache, digest(remote.URL)+".git", "objects")
	for _, name := range []string{"pack/tmp_pack_a", "pack/.tmp-1-pack-a.pack", "ab/tmp_obj_a"} {
		path := filepath.Join(objects, name)
		must(path, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o400)))(t)
	}
	cut.Store(false)
	wantRef(t, fetched(t, cache, remote, "refs/heads/main"), "refs/heads/main", head)
	wantNoPart()
}

func TestCancelledFetchHangsUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	hungUp := make(chan struct{})
	remote := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		close(hungUp)
	}))
	if _, err := Fetch(ctx, t.TempDir(), remote, "refs/heads/main"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-hungUp
}
