// Package realmodel runs real model servers for tests and for the demo: Ollama
// and llama-server, from PATH, each on a loopback port of its own. What is
// missing fails a test; nothing is skipped.
package realmodel

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sotto/internal/testbed/process"
)

const (
	// Name is the test model: DistilGPT2, as scripts/gpt2.py converts it. It is good for the protocol, not for reviews.
	Name = "distilgpt2"
	// LlamaWindow is the context window that LlamaServer starts with.
	LlamaWindow = 4096

	dirVariable = "TESTBED_OLLAMA_DIR"
)

// StartOllama starts Ollama with its cloud features off and all its files in
// dir. Several servers may share one dir. The context limits only the start.
func StartOllama(ctx context.Context, dir string) (*Server, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	port, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	return program{
		name: "ollama", args: []string{"serve"}, port: port, readyPath: "/api/version",
		env: append(environ("OLLAMA_"),
			"HOME="+dir, "OLLAMA_MODELS="+filepath.Join(dir, "models"), "OLLAMA_HOST=127.0.0.1:"+port, "OLLAMA_NO_CLOUD=1",
			"OLLAMA_NOPRUNE=1", // or it would delete what another server is importing
		),
	}.start(ctx)
}

// Ollama returns the URL of a fresh server that has the test model, and lasts as long as the test.
func Ollama(t testing.TB) string {
	t.Helper()
	GGUF(t)
	s, err := StartOllama(t.Context(), os.Getenv(dirVariable))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s.URL
}

// LlamaServer returns the URL of a fresh llama-server with the test model and
// any further flags. It lasts as long as the test.
func LlamaServer(t testing.TB, flags ...string) string {
	t.Helper()
	port, err := process.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	args := append([]string{
		"--model", GGUF(t), "--alias", Name, "--host", "127.0.0.1", "--port", port, "--ctx-size", strconv.Itoa(LlamaWindow),
		"--parallel", "1", "--no-warmup",
		"--threads", "1", // More threads than idle cores spin, and are many times slower.
		"--chat-template", "chatml", // Ollama keeps the template outside the GGUF file.
	}, flags...)
	s, err := program{
		name: "llama-server", args: args, env: environ("LLAMA_"), port: port, readyPath: "/health",
	}.start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s.URL
}

// GGUF returns the path of the test model's weights, a blob in Ollama's store.
func GGUF(t testing.TB) string {
	t.Helper()
	dir := os.Getenv(dirVariable)
	store := filepath.Join(dir, "models")
	data, err := os.ReadFile(filepath.Join(store, "manifests", "registry.ollama.ai", "library", Name, "latest"))
	if dir == "" || err != nil {
		t.Fatalf("%s=%q does not hold the model %s; run `make test`", dirVariable, dir, Name)
	}
	var manifest struct {
		Layers []struct{ MediaType, Digest string }
	}
	if err := json.Unmarshal(data, &manifest); err != nil {
		t.Fatalf("read the manifest of %s: %v", Name, err)
	}
	for _, layer := range manifest.Layers {
		if layer.MediaType == "application/vnd.ollama.image.model" {
			return filepath.Join(store, "blobs", strings.Replace(layer.Digest, ":", "-", 1))
		}
	}
	t.Fatalf("the manifest of %s names no weights", Name)
	return ""
}

// environ is the environment without the developer's own settings for a server.
func environ(prefix string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, prefix) })
}
