package modelhub

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestImportRefusesBadInputBeforeAnyCall(t *testing.T) {
	const weights = "\x02\x00\x00\x00\x00\x00\x00\x00{}"
	withWeights := func(name, content string) string {
		return writeFolder(t, map[string]string{"config.json": "{}", "tokenizer.json": "{}", name: content})
	}
	loose := writeFolder(t, map[string]string{"page.gguf": "<html>", "ok.gguf": "GGUF", "model.safetensors": weights})
	ollama, _ := ollamaAt(t, closedAddress())
	for want, job := range map[string]Import{
		"no file or folder":  {Source: filepath.Join(loose, "absent.gguf")},
		"not a GGUF file":    {Source: filepath.Join(loose, "page.gguf")},
		"only the weights":   {Source: filepath.Join(loose, "model.safetensors")},
		"several GGUF":       {Source: writeFolder(t, map[string]string{"a.gguf": "GGUF", "b.gguf": "GGUF"})},
		"neither":            {Source: t.TempDir()},
		"git lfs pull":       {Source: withWeights("model.safetensors", "version https://git-lfs.github.com/spec/v1\n")},
		"not a safetensors":  {Source: withWeights("model.safetensors", "\xff\xff\xff\xff\xff\xff\x00\x00{}")},
		"1 of the model's 2": {Source: withWeights("model-00001-of-00002.safetensors", weights)},
		"use q8_0":           {Source: filepath.Join(loose, "ok.gguf"), Quantize: "q5_K_M"},
	} {
		job.Name, job.Hub = "tiny", hubAt(t, closedAddress(), "")
		_, err := ollama.Import(t.Context(), job)
		wantInputError(t, err, want)
	}
}

func TestUnfinishedImportKeepsItsDownload(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"README.md": "words", "a #1%.gguf": "GGUF..."})
	ollama, _ := scriptedOllama(t, map[string]string{"/api/create": `{"status":"writing manifest"}`})
	job := Import{Source: "acme/tiny", Name: "tiny", Hub: hubAt(t, hub.url, "secret\n"), CacheDir: t.TempDir()}
	for range 2 {
		_, err := ollama.Import(t.Context(), job)
		wantFailure(t, err, "before it had finished")
	}
	if len(hub.served) != 1 {
		t.Errorf("downloaded %q, want the GGUF file once", hub.served)
	}
	if hub.tokens["hub"] != "Bearer secret" || hub.tokens["storage"] != "" {
		t.Errorf("tokens seen: %q; want one at the hub alone", hub.tokens)
	}
}

// An import is often the first command, and so makes the folder that later holds code.
func TestADownloadIsForItsUserAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	hub := newFakeHub(t, map[string]string{"q4/a.gguf": "GGUF..."})
	ollama, _ := scriptedOllama(t, map[string]string{"/api/create": `{"status":"writing manifest"}`})
	job := Import{
		Source: "acme/tiny", Name: "tiny", Hub: hubAt(t, hub.url, ""), CacheDir: filepath.Join(t.TempDir(), "cache"),
	}
	_, err := ollama.Import(t.Context(), job)
	wantFailure(t, err, "The download is kept")
	for name, want := range map[string]os.FileMode{
		".": 0o700, "downloads/acme--tiny/q4": 0o700, "downloads/acme--tiny/q4/a.gguf": 0o600,
	} {
		if info, err := os.Stat(filepath.Join(job.CacheDir, name)); err != nil {
			t.Error(err)
		} else if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has the mode %o, want %o", name, got, want)
		}
	}
}

func TestHubFaults(t *testing.T) {
	hub := newFakeHub(t, map[string]string{"../../escape.gguf": "GGUF"})
	ollama, _ := scriptedOllama(t, nil)
	try := func(address, source string) error {
		job := Import{Source: source, Name: "tiny", Hub: hubAt(t, address, ""), CacheDir: filepath.Join(t.TempDir(), "cache")}
		_, err := ollama.Import(t.Context(), job)
		if _, statErr := os.Stat(job.CacheDir); statErr == nil {
			t.Errorf("importing %s wrote to the cache", source)
		}
		return err
	}
	wantFailure(t, try(hub.url, "acme/tiny"), "outside the download folder")
	wantInputError(t, try(hub.url, "acme/private"), "HF_TOKEN")
	wantFailure(t, try(closedAddress(), "acme/tiny"), "HF_ENDPOINT")
}

func TestReadTemplate(t *testing.T) {
	read := func(content string) (string, error) {
		return ReadTemplate(filepath.Join(writeFolder(t, map[string]string{"t": content}), "t"))
	}
	const want = "{{ .Prompt | json }}\n"
	utf16 := "\xff\xfe"
	for _, letter := range want {
		utf16 += string(letter) + "\x00"
	}
	for _, saved := range []string{want, "\ufeff{{ .Prompt | json }}\r\n", utf16} {
		if got, err := read(saved); got != want || err != nil {
			t.Errorf("%q read as %q, %v", saved, got, err)
		}
	}
	for content, cause := range map[string]string{
		"{% for m in messages %}":            "Jinja",
		"FROM x\nTEMPLATE \"{{ .Prompt }}\"": "Modelfile",
		"":                                   "neither",
		"{{ range .Messages }}":              "not a Go template",
	} {
		_, err := read(content)
		wantInputError(t, err, cause)
	}
}
