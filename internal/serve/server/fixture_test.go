package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"sotto/forge"
	"sotto/internal/config"
	"sotto/internal/testbed/expect"
)

const hookSecret, apiKey = "a secret for deliveries", "a-key-for-callers"

// A fixture is a server whose routes are called directly. Its queue runs no job unless the test calls Run.
type fixture struct {
	*Server
	t       *testing.T
	handler http.Handler
	log     *logBuffer
}

// A logBuffer can be read while a server writes to it.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// open takes settings as environment variables.
func open(t *testing.T, modelURL string, env ...string) (fixture, error) {
	home := t.TempDir()
	variables := map[string]string{
		"XDG_CONFIG_HOME": home, "SOTTO_DATA_DIR": home + "/data", "SOTTO_CACHE_DIR": home + "/cache",
		"SOTTO_MODEL_URL": modelURL, "SOTTO_WEBHOOK_SECRET": hookSecret, "SOTTO_API_KEY": apiKey,
		"SOTTO_CONTEXT_WINDOW": "8192",
	}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	getenv := func(name string) string { return variables[name] }
	f := fixture{t: t, log: &logBuffer{}}
	settings, err := config.Load("", getenv)
	if err != nil {
		return f, err
	}
	if f.Server, err = New(t.Context(), settings, getenv, slog.New(slog.NewJSONHandler(f.log, nil))); err == nil {
		t.Cleanup(func() { f.Close() })
	}
	return f, err
}

func newFixture(t *testing.T, modelURL string, env ...string) fixture {
	f, err := open(t, modelURL, env...)
	expect.NoError(t, err)
	f.handler = f.routes()
	return f
}

// call takes a route as in "POST /review", and headers as names and values in turn.
func (f fixture) call(route, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	r := httptest.NewRequestWithContext(f.t.Context(), method, path, strings.NewReader(body))
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	w := httptest.NewRecorder()
	f.handler.ServeHTTP(w, r)
	return w
}

// deliver sends a signed delivery from a kind of forge.
func (f fixture) deliver(kind, event, body string) *httptest.ResponseRecorder {
	mac := hmac.New(sha256.New, []byte(hookSecret))
	mac.Write([]byte(body))
	signature := fmt.Sprintf("%x", mac.Sum(nil))
	if kind == "gitea" {
		return f.call("POST /webhook", body, "X-Gitea-Event", event, "X-Gitea-Signature", signature)
	}
	return f.call("POST /webhook", body, "X-GitHub-Event", event, "X-Hub-Signature-256", "sha256="+signature)
}

// expect checks a response's status, and that its body holds some texts.
func (f fixture) expect(w *httptest.ResponseRecorder, code int, texts ...string) {
	f.t.Helper()
	if w.Code != code || slices.ContainsFunc(texts, func(s string) bool { return !strings.Contains(w.Body.String(), s) }) {
		f.t.Errorf("want %d with %q, got %d: %.3000s", code, texts, w.Code, w.Body)
	}
}

// payload is the least of a delivery about a pull request, with more fields.
func payload(action, sender string, ref forge.Ref, more string) string {
	return fmt.Sprintf(`{"action": %q, "sender": {"login": %q}, "repository": {"name": %q, "owner": {"login": %q}},
		"pull_request": {"number": %d}%s}`, action, sender, ref.Repo, ref.Owner, ref.Number, more)
}
