package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ollama/ollama/format"

	"sotto/internal/modelhub/download"
	"sotto/internal/testbed/realmodel"
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// A model says how to get one model into Ollama.
type model struct {
	name     string          // in Ollama
	source   string          // for `sotto model import`; without one, name is pulled from Ollama's library
	revision string          // a commit of source, or a local file's date
	files    []download.File // if pinned: what to download from source
	script   string          // turns those files into GGUF, if Ollama cannot
	flags    []string
	disk     int64
}

func testModel() model {
	return model{
		name:     realmodel.Name,
		source:   "distilbert/distilgpt2",
		revision: "2290a62682d06624634c1f46a6ad5be0f47f38aa",
		files: []download.File{
			{Name: "config.json", Size: 762, Sum: "fed02aafb76b46aa5da200966f9e42262e758023"},
			{Name: "tokenizer.json", Size: 1355256, Sum: "4b988bccc9dc5adacd403c00b4704976196548f8"},
			{
				Name: "model.safetensors", Size: 352824413,
				Sum: "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b",
			},
		},
		script: "scripts/gpt2.py",
		flags:  []string{"--template", "scripts/chatml.gotmpl"},
		disk:   600 * format.MegaByte,
	}
}

func referenceModel() model {
	return model{
		name:     "smollm3",
		source:   "HuggingFaceTB/SmolLM3-3B",
		revision: "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
		files: []download.File{
			{Name: "config.json", Size: 1915, Sum: "89ad848b8bbebe0ae085847b7b2e010a4aa1b408"},
			{Name: "tokenizer.json", Size: 17208819, Sum: "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005"},
			{
				Name: "model-00001-of-00002.safetensors", Size: 4966315264,
				Sum: "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
			},
			{
				Name: "model-00002-of-00002.safetensors", Size: 1183919744,
				Sum: "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
			},
		},
		script: "scripts/smollm3.py",
		flags:  []string{"--template", "scripts/smollm3.gotmpl"},
		disk:   10 * format.GigaByte,
	}
}

// chooseModel reads the value of MODEL: a model pinned here, a path, a Hugging Face name or a library name.
func chooseModel(choice string) (model, error) {
	choice = strings.TrimSpace(choice)
	if choice == "" {
		return referenceModel(), nil
	}
	for _, pinned := range []model{referenceModel(), testModel()} {
		if strings.EqualFold(choice, pinned.name) || strings.EqualFold(choice, pinned.source) {
			return pinned, nil
		}
	}
	if rest, ok := strings.CutPrefix(choice, "~/"); ok { // not every shell expands it after MODEL=
		choice = filepath.Join(os.Getenv("HOME"), rest)
	}
	name := "demo-" + notInName.ReplaceAllString(strings.ToLower(filepath.Base(choice)), "-")
	imported := model{name: name[:min(len(name), 60)], source: choice}
	info, err := os.Stat(choice)
	switch {
	case err == nil:
		imported.revision, imported.disk = info.ModTime().String(), info.Size()
		return imported, nil
	case filepath.IsAbs(choice), strings.HasPrefix(choice, "."),
		strings.Count(choice, "/") < 2 && strings.HasSuffix(choice, ".gguf"):
		return model{}, fmt.Errorf("MODEL: %w; give a path from the repository's root, or a full one", err)
	case strings.Contains(choice, "/"):
		return imported, nil
	}
	return model{name: choice, disk: librarySize(choice)}, nil
}

// librarySize returns the size of a model that docs/running/models.md suggests, or 0 for any other.
func librarySize(name string) int64 {
	megabytes := map[string]int64{"qwen3.5:9b": 6600, "gemma4:12b": 7600, "gemma4:26b": 19000}
	return megabytes[strings.ToLower(name)] * format.MegaByte
}
