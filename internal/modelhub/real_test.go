//go:build real

package modelhub

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ollama/ollama/api"

	"sotto/internal/testbed/realmodel"
)

// tinyModel returns a safetensors model of one tensor: enough to convert, though not to run.
func tinyModel(architecture string) map[string]string {
	header := `{"model.embed_tokens.weight":{"dtype":"F32","shape":[2,32],"data_offsets":[0,256]}}`
	return map[string]string{
		"config.json": `{"architectures":["` + architecture + `"],"vocab_size":2,"hidden_size":32,` +
			`"num_hidden_layers":1,"num_attention_heads":1,"max_position_embeddings":64}`,
		"tokenizer.json": `{"model":{"type":"BPE","vocab":{"a":0,"b":1},"merges":[]}}`,
		"model.safetensors": string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header +
			strings.Repeat("\x00", 256),
	}
}

// realOllama is an empty Ollama of the test's own.
type realOllama struct{ *Ollama }

func startOllama(t *testing.T) realOllama {
	t.Helper()
	server, err := realmodel.StartOllama(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Stop() })
	ollama, _ := ollamaAt(t, server.URL)
	return realOllama{ollama}
}

func (o realOllama) show(t *testing.T, name string) *api.ShowResponse {
	t.Helper()
	shown, err := o.api.Show(t.Context(), &api.ShowRequest{Model: name})
	if err != nil {
		t.Fatal(err)
	}
	return shown
}

func (o realOllama) mustImport(t *testing.T, job Import) (noTemplate bool) {
	t.Helper()
	if job.Hub == nil {
		job.Hub = hubAt(t, closedAddress(), "")
	}
	noTemplate, err := o.Import(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	return noTemplate
}

// gguf returns a GGUF file that Ollama itself has made.
func (o realOllama) gguf(t *testing.T) string {
	t.Helper()
	o.mustImport(t, Import{Source: writeFolder(t, tinyModel("LlamaForCausalLM")), Name: "seed"})
	from := regexp.MustCompile(`(?m)^FROM (.+)$`).FindStringSubmatch(o.show(t, "seed").Modelfile)
	content, err := os.ReadFile(from[1])
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestRealImportOfEachKindOfSource(t *testing.T) {
	ollama := startOllama(t)
	gguf := ollama.gguf(t)
	repo := newFakeHub(t, map[string]string{"tiny-F16.gguf": gguf, "tiny-Q8_0.gguf": "not chosen"})
	for name, job := range map[string]Import{
		"folder":          {Source: writeFolder(t, tinyModel("LlamaForCausalLM"))},
		"gguf-in-folder":  {Source: writeFolder(t, map[string]string{"my model.gguf": gguf})},
		"gguf-unsuffixed": {Source: filepath.Join(writeFolder(t, map[string]string{"weights": gguf}), "weights")},
		"hub-gguf":        {Source: "acme/tiny:f16", Hub: hubAt(t, repo.url, "")},
		"hub-safetensors": {Source: "acme/tiny", Hub: hubAt(t, newFakeHub(t, tinyModel("LlamaForCausalLM")).url, "")},
	} {
		t.Run(name, func(t *testing.T) {
			job.Name, job.CacheDir = name, t.TempDir()
			noTemplate := ollama.mustImport(t, job)
			left, _ := filepath.Glob(filepath.Join(job.CacheDir, "*", "*"))
			if family := ollama.show(t, name).Details.Family; family != "llama" || !noTemplate || len(left) > 0 {
				t.Errorf("got a %q model, %+v, leaving %q; want a llama without a template, leaving nothing",
					family, noTemplate, left)
			}
		})
	}
	if list, err := ollama.api.List(t.Context()); err != nil || len(list.Models) != 6 {
		t.Errorf("Ollama holds %+v (%v), want the seed and the five imports", list, err)
	}
}

func TestRealImportOptions(t *testing.T) {
	const template = "{{ range .Messages }}{{ .Role }}: {{ .Content }}\n{{ end }}"
	ollama := startOllama(t)
	source := writeFolder(t, tinyModel("LlamaForCausalLM"))
	noTemplate := ollama.mustImport(t, Import{Source: source, Name: "tiny", Quantize: "q8_0", Template: template})
	if shown := ollama.show(t, "tiny"); noTemplate || shown.Template != template ||
		shown.Details.QuantizationLevel != "Q8_0" {
		t.Errorf("got %+v, template %q, level %q", noTemplate, shown.Template, shown.Details.QuantizationLevel)
	}
	_, err := ollama.Import(t.Context(), Import{
		Source: source, Name: "tiny", Quantize: "int4", Hub: hubAt(t, closedAddress(), ""),
	})
	wantInputError(t, err, "leave out --quantize")
}

func TestRealUnsupportedArchitectureIsFoundBeforeTheWeightsAreFetched(t *testing.T) {
	hub := newFakeHub(t, tinyModel("SmolLM3ForCausalLM"))
	job := Import{Source: "acme/tiny", Name: "tiny", Hub: hubAt(t, hub.url, ""), CacheDir: t.TempDir()}
	_, err := startOllama(t).Import(t.Context(), job)
	wantInputError(t, err, "import a GGUF build")
	if !slices.Equal(hub.served, []string{"config.json"}) {
		t.Errorf("downloaded %q, want config.json alone", hub.served)
	}
}

// fakeRegistry serves one model, library/tiny.
func fakeRegistry(t *testing.T, gguf string) string {
	t.Helper()
	const config = `{"model_format":"gguf","model_family":"llama"}`
	blobs := "/v2/library/tiny/blobs/sha256:"
	content := map[string]string{
		blobs + sum(gguf):   gguf,
		blobs + sum(config): config,
		"/v2/library/tiny/manifests/latest": fmt.Sprintf(`{"schemaVersion":2,"config":{"digest":"sha256:%s","size":%d},
			"layers":[{"mediaType":"application/vnd.ollama.image.model","digest":"sha256:%s","size":%d}]}`,
			sum(config), len(config), sum(gguf), len(gguf)),
	}
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if content[r.URL.Path] == "" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Location", r.URL.Path) // Ollama asks where a blob is before it fetches it
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content[r.URL.Path]))
	})
}

func TestRealPull(t *testing.T) {
	registry := fakeRegistry(t, startOllama(t).gguf(t))
	ollama := startOllama(t)
	if err := ollama.Pull(t.Context(), registry+"/library/tiny"); err != nil {
		t.Fatal(err)
	}
	if family := ollama.show(t, registry+"/library/tiny").Details.Family; family != "llama" {
		t.Errorf("pulled a %q model, want a llama", family)
	}
	wantInputError(t, ollama.Pull(t.Context(), registry+"/library/absent"), "has no model")
	wantFailure(t, ollama.Pull(t.Context(), closedAddress()+"/library/tiny"), "sotto model import")
}
