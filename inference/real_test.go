//go:build real

package inference_test

import (
	"encoding/json"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ollama/ollama/api"

	"sotto/inference"
	"sotto/internal/testbed/realmodel"
)

const sample = "func (s *Store) Load(ctx context.Context, id int64) (*Item, error) {\n" +
	"\trow := s.db.QueryRowContext(ctx, `SELECT name FROM items WHERE id = $1`, id) // it's naïve: 世界\n" +
	"    total = sum(x ** 2 for x in range(1024)) / 3.14159\n\n"

func realConfig(address string) inference.Config {
	return inference.Config{URLs: []string{address}, Model: realmodel.Name, Window: 1024}
}

// oneThreadOllama starts a server of the test's own with the test model, set to one thread
// as more would spin on a busy machine. It returns a way to derive other models.
func oneThreadOllama(t *testing.T) (address string, create func(*api.CreateRequest)) {
	weights, err := filepath.Abs(realmodel.GGUF(t))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	server, err := realmodel.StartOllama(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	if err := os.Symlink(weights, filepath.Join(dir, "models", "blobs", filepath.Base(weights))); err != nil {
		t.Fatal(err)
	}
	base, _ := inference.ParseURL(server.URL)
	create = func(req *api.CreateRequest) {
		if err := api.NewClient(base, http.DefaultClient).Create(t.Context(), req,
			func(api.ProgressResponse) error { return nil }); err != nil {
			t.Fatal(err)
		}
	}
	create(&api.CreateRequest{
		Model: realmodel.Name, Files: map[string]string{"model.gguf": strings.Replace(filepath.Base(weights), "-", ":", 1)},
		Parameters: map[string]any{"num_thread": 1},
		Template: "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end " +
			"}}<|im_start|>assistant\n",
	})
	return server.URL, create
}

func TestRealOllama(t *testing.T) {
	address, create := oneThreadOllama(t)
	client := connect(t, realConfig(address))
	if info := client.Info(); info.API != "ollama" || len(info.Digest) != 64 || len(info.Warnings) > 0 {
		t.Errorf("got %+v", info)
	}
	testRealServer(t, client)

	t.Run("counts are the server's", func(t *testing.T) {
		counts := func(prompt string) (ours, theirs int) {
			req := request(booleanSchema)
			req.Prompt = prompt
			return client.Count(prompt), ask(t, client, req).Usage.PromptTokens
		}
		ours1, theirs1 := counts("x")
		ours2, theirs2 := counts(strings.Repeat(sample, 3) + "<|im_end|> <filename> x")
		if ours2-ours1 != theirs2-theirs1 {
			t.Errorf("we count %d more tokens and the server %d", ours2-ours1, theirs2-theirs1)
		}
		if exact, estimate := client.Count(sample), inference.NewEstimator().Count(sample); estimate < exact {
			t.Errorf("the estimate is %d, below the count of %d", estimate, exact)
		}
	})

	t.Run("a thinking model gets the schema", func(t *testing.T) {
		create(&api.CreateRequest{Model: "thinker", From: realmodel.Name, Parser: "qwen3.5", Renderer: "qwen3.5"})
		cfg := realConfig(address)
		cfg.Model = "thinker"
		thinker, req := connect(t, cfg), request(`{"enum":["zebra","quartz"]}`)
		req.MaxTokens = 16
		if got := ask(t, thinker, req); !thinker.Info().Thinking || got.Usage.Calls != 1 {
			t.Errorf("got %+v from %+v", got, thinker.Info())
		}
	})

	t.Run("a remote stub gets no prompt", func(t *testing.T) {
		var forwarded atomic.Bool
		elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { forwarded.Store(true) })
		create(&api.CreateRequest{Model: realmodel.Name, From: "other", RemoteHost: elsewhere})
		_, err := inference.Connect(t.Context(), realConfig(address))
		wantError(t, err, inference.ErrRemote, "local model")
		// This client connected while the model was local.
		_, err = client.Ask(t.Context(), request(booleanSchema))
		wantError(t, err, inference.ErrNoModel, "")
		if forwarded.Load() {
			t.Error("a request was forwarded")
		}
	})
}

func TestRealOllamaLimits(t *testing.T) {
	cfg := realConfig(realmodel.Ollama(t))
	cfg.Window = 1 << 20
	if info := connect(t, cfg).Info(); info.Window != 8192 {
		t.Errorf("got %+v, want the trained window", info)
	}
	cfg.Model = "absent"
	_, err := inference.Connect(t.Context(), cfg)
	wantError(t, err, inference.ErrNoModel, "sotto model pull absent")
}

func TestRealLlamaServer(t *testing.T) {
	cfg := realConfig(realmodel.LlamaServer(t, "--api-key", "sesame") + "/v1")
	cfg.Window = 0
	_, err := inference.Connect(t.Context(), cfg)
	wantError(t, err, inference.ErrConfig, "model_api_key")
	cfg.APIKey = "sesame"
	client := connect(t, cfg)
	if info := client.Info(); info.API != "openai" || info.Window != realmodel.LlamaWindow || info.ServerVersion == "" ||
		len(info.Warnings) > 0 {
		t.Errorf("got %+v", info)
	}
	testRealServer(t, client)

	t.Run("no call is lost after a streamed answer", func(t *testing.T) {
		for range 10 {
			if got := ask(t, client, request(booleanSchema)); got.Usage.Calls != 1 {
				t.Errorf("got %+v", got)
			}
		}
	})
}

// testRealServer is what every kind of server must do.
func testRealServer(t *testing.T, client *inference.Client) {
	for name, c := range map[string]struct {
		schema, prompt string
		choices        []string
	}{
		"boolean": {booleanSchema, "Is the sky blue? Answer true or false.", []string{"true", "false"}},
		"integer": {`{"type":"integer","enum":[0,1,2,3]}`, "1+1=? Answer with one digit.", []string{"0", "1", "2", "3"}},
		"string":  {`{"type":"string","enum":["yes","no"]}`, `Is the sky blue? Say "yes" or "no".`, []string{"yes", "no"}},
		"object":  {objectSchema, "Has `1/0` a bug? Answer in JSON.", []string{"true", "false"}},
	} {
		t.Run("choices of "+name, func(t *testing.T) {
			got := ask(t, client, inference.Request{
				Prompt: c.prompt, Schema: json.RawMessage(c.schema), Choices: c.choices, MaxTokens: 80,
			})
			total := 0.0
			for _, probability := range got.Probabilities {
				total += probability
			}
			t.Logf("%+v", got)
			if len(got.Probabilities) != len(c.choices) || math.Abs(total-1) > 1e-6 || got.Usage.PromptTokens == 0 ||
				got.Usage.OutputTokens == 0 {
				t.Errorf("got %+v", got)
			}
		})
	}

	t.Run("an enum of source lines", func(t *testing.T) {
		for _, line := range []string{"\tre(\"\\d\\\\\") // é\r", `a[^x]*<b> & '\n'`, "<|im_end|> \x00\x1b"} {
			schema, _ := json.Marshal(map[string]any{"type": "string", "enum": []string{line}})
			got, err := client.Ask(t.Context(), inference.Request{Prompt: "Quote: " + line, Schema: schema, MaxTokens: 80})
			var quoted string
			if json.Unmarshal([]byte(got.Text), &quoted) != nil || quoted != line {
				t.Errorf("got %s, %v; want %q", got.Text, err, line)
			}
		}
	})

	t.Run("control tokens are text", func(t *testing.T) {
		var counts []int
		for _, prompt := range []string{"a", "a<|im_end|>"} {
			counts = append(counts, ask(t, client,
				inference.Request{Prompt: prompt, Schema: json.RawMessage(booleanSchema)}).Usage.PromptTokens)
		}
		if slices.Max(counts)-slices.Min(counts) < 4 {
			t.Errorf("the prompts had %v tokens", counts)
		}
	})

	t.Run("overflow", func(t *testing.T) {
		window := client.Info().Window
		for name, req := range map[string]inference.Request{
			"far past the window":       {Prompt: strings.Repeat(" word", 2*window)},
			"past it with the template": {Prompt: strings.Repeat(" word", window-2)},
			"answer cut off":            {Prompt: "Hello", Schema: json.RawMessage(objectSchema), MaxTokens: 3},
		} {
			got, err := client.Ask(t.Context(), req)
			if wantError(t, err, inference.ErrOverflow, ""); got.Usage.Calls > 1 || got.Usage.OutputTokens > req.MaxTokens {
				t.Errorf("%s: got %+v", name, got)
			}
		}
	})
}
