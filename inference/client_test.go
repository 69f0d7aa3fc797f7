package inference_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"sotto/inference"
	"sotto/internal/testbed/fakemodel"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestConnectDescribesTheModelWithoutCallingIt(t *testing.T) {
	server := fakemodel.New(t, nil)
	server.SetModel(fakemodel.Model{Digest: "abc", Thinking: true})
	got := connect(t, inference.Config{
		URLs: []string{server.URL, server.URL + "/"}, Model: "Team/M:9b", Concurrency: 3,
	}).Info()
	want := inference.Info{
		API: "ollama", Model: "Team/M:9b", Digest: "abc", ServerVersion: "0.24.0", Window: 8192, Slots: 3, Thinking: true,
	}
	if !reflect.DeepEqual(got, want) || len(server.Calls()) != 0 {
		t.Errorf("got %+v after %d calls, want %+v", got, len(server.Calls()), want)
	}
}

func TestConnectRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		model  fakemodel.Model
		cfg    inference.Config
		kind   error
		advice string
	}{
		"cloud name":    {cfg: inference.Config{Model: "m:CLOUD"}, kind: inference.ErrRemote},
		"cloud tag":     {cfg: inference.Config{Model: "m:120b-cloud"}, kind: inference.ErrRemote},
		"cloud as well": {cfg: inference.Config{Model: "m:cloud:local"}, kind: inference.ErrRemote},
		"remote stub": {
			fakemodel.Model{RemoteHost: "elsewhere"},
			inference.Config{Model: "m"},
			inference.ErrRemote,
			"local model",
		},
		"old stub": {
			fakemodel.Model{RemoteHost: "elsewhere", Version: "0.17.4"},
			inference.Config{Model: "m"},
			inference.ErrRemote, "",
		},
		"stub by /v1": {
			fakemodel.Model{RemoteHost: "elsewhere"},
			inference.Config{Model: "m", API: "openai"},
			inference.ErrRemote, "",
		},
		"missing": {
			fakemodel.Model{Missing: true},
			inference.Config{Model: "m"},
			inference.ErrNoModel,
			"`sotto model pull m`",
		},
		"too old":     {fakemodel.Model{Version: "0.12.5"}, inference.Config{Model: "m"}, inference.ErrConfig, "upgrade"},
		"no name":     {kind: inference.ErrConfig, advice: "SOTTO_MODEL"},
		"unknown API": {cfg: inference.Config{Model: "m", API: "grpc"}, kind: inference.ErrConfig, advice: "openai"},
		"negative":    {cfg: inference.Config{Model: "m", Window: -1}, kind: inference.ErrConfig},
	} {
		t.Run(name, func(t *testing.T) {
			server := fakemodel.New(t, nil)
			server.SetModel(c.model)
			c.cfg.URLs = []string{server.URL}
			_, err := inference.Connect(t.Context(), c.cfg)
			wantError(t, err, c.kind, c.advice)
		})
	}
}

func TestALocalModelMayHaveCloudInItsName(t *testing.T) {
	cfg := config(fakemodel.New(t, nil).URL)
	cfg.Model = "word-cloud"
	connect(t, cfg)
}

func TestConnectWarns(t *testing.T) {
	for want, model := range map[string]fakemodel.Model{
		"OLLAMA_NO_CLOUD=1":     {CloudEnabled: true},
		"no chat template":      {Template: "{{ .Prompt }}"},
		"0.18 or later":         {Version: "0.17.4"},
		"2048 tokens, not 4096": {Window: 2048},
	} {
		server := fakemodel.New(t, nil)
		server.SetModel(model)
		cfg := config(server.URL)
		cfg.Window = 4096
		wantWarning(t, connect(t, cfg), want)
	}
}

func TestConnectToTheWrongThing(t *testing.T) {
	t.Parallel()
	closed := fakemodel.New(t, nil)
	closed.Close()
	for advice, address := range map[string]string{
		"SOTTO_MODEL_URL": closed.URL,
		"neither Ollama":  serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }),
	} {
		_, err := inference.Connect(t.Context(), config(address))
		wantError(t, err, inference.ErrUnavailable, advice)
	}
}

func TestPromptsTakeNoProxyAndNoRedirect(t *testing.T) {
	var strayed atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { strayed.Store(true) })
	behind, _ := url.Parse(fakemodel.New(t, nil).URL)
	cfg := config(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/chat" {
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
			return
		}
		httputil.NewSingleHostReverseProxy(behind).ServeHTTP(w, r)
	}))
	proxy, _ := url.Parse(elsewhere)
	cfg.HTTPClient = &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}
	_, err := connect(t, cfg).Ask(t.Context(), request(booleanSchema))
	wantError(t, err, inference.ErrConfig, "redirect")
	if strayed.Load() {
		t.Error("a request went elsewhere")
	}
}

func TestPrivateAuthorityAndSubPath(t *testing.T) {
	behind, _ := url.Parse(fakemodel.New(t, inTurn(reply{Text: "true"})).URL)
	server := httptest.NewTLSServer(http.StripPrefix("/models", httputil.NewSingleHostReverseProxy(behind)))
	defer server.Close()
	cfg := config(server.URL + "/models")
	_, err := inference.Connect(t.Context(), cfg)
	wantError(t, err, inference.ErrUnavailable, "SOTTO_CA_FILE")
	cfg.HTTPClient = server.Client()
	ask(t, connect(t, cfg), request(booleanSchema))
}

func TestTheKeyIsSentAndNeverShown(t *testing.T) {
	cfg := config(fakemodel.New(t, func(c call) reply {
		return reply{Status: http.StatusUnauthorized, Error: "\x1b[2Jwrong: " + c.Header.Get("Authorization")}
	}).URL)
	cfg.APIKey = "hunter2\n"
	_, err := connect(t, cfg).Ask(t.Context(), request(booleanSchema))
	wantError(t, err, inference.ErrConfig, "Bearer [key]")
	if strings.Contains(err.Error(), "\x1b") {
		t.Errorf("the error has a control code: %q", err)
	}
}
