package modelhub

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestPullAddsUpLayers(t *testing.T) {
	ollama, shown := scriptedOllama(t, map[string]string{"/api/pull": `{"status":"pulling manifest"}
		{"status":"pulling a","digest":"sha256:a","total":600}
		{"status":"pulling a","digest":"sha256:a","total":600,"completed":300}
		{"status":"pulling a","digest":"sha256:a","total":600,"completed":600}
		{"status":"pulling a","digest":"sha256:a","total":600,"completed":600}
		{"status":"pulling b","digest":"sha256:b","total":200}
		{"status":"pulling b","digest":"sha256:b","total":200,"completed":200}
		{"status":"success"}`})
	if err := ollama.Pull(t.Context(), "tiny"); err != nil {
		t.Fatal(err)
	}
	want := "Ollama: pulling manifest\nDownloading: 0% (0 B of 600 B)\nDownloading: 50% (300 B of 600 B)\n" +
		"Downloading: 100% (600 B of 600 B)\nDownloading: 100% (800 B of 800 B)\n"
	if shown.String() != want {
		t.Errorf("got %q, want %q", shown, want)
	}
}

func TestPullFaults(t *testing.T) {
	for stream, want := range map[string]string{
		`{"status":"pulling a","digest":"sha256:a","total":6,"completed":6}`: "before it had finished",
		`{"error":"pull model manifest: dial tcp: lookup x: no such host"}`:  "sotto model import",
		`{"error":"write blob: no space left on device"}`:                    "no space left",
	} {
		ollama, _ := scriptedOllama(t, map[string]string{"/api/pull": stream})
		wantFailure(t, ollama.Pull(t.Context(), "tiny"), want)
	}
}

func TestPullChecksTheNameBeforeAnyCall(t *testing.T) {
	ollama, _ := ollamaAt(t, closedAddress())
	for _, name := range []string{
		"big:cloud", "big:120b-CLOUD", "big:120b:cloud", "team/big:cloud", "big:120b-cloud:local",
	} {
		wantInputError(t, ollama.Pull(t.Context(), name), "cloud model")
	}
	for _, name := range []string{"", "two words", "tiny:"} {
		wantInputError(t, ollama.Pull(t.Context(), name), "not a model name")
	}
	wantFailure(t, ollama.Pull(t.Context(), "word-cloud:7b"), "ollama serve")
}

func TestAnotherKindOfServerIsSaidNotToBeOllama(t *testing.T) {
	for body, code := range map[string]int{
		`{"error":{"message":"File Not Found"}}`: http.StatusNotFound, "<html>": http.StatusOK,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
			_, _ = io.WriteString(w, body)
		}))
		t.Cleanup(server.Close)
		ollama, _ := ollamaAt(t, server.URL)
		wantFailure(t, ollama.Pull(t.Context(), "tiny"), "answers, but is not Ollama")
	}
}

func TestPullReportsAStubForACloudModel(t *testing.T) {
	ollama, _ := scriptedOllama(t, map[string]string{
		"/api/pull": `{"status":"success"}`,
		"/api/show": `{"remote_host":"https://elsewhere.example"}`,
	})
	wantInputError(t, ollama.Pull(t.Context(), "tiny"), "only forwards")
}
