package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/internal/dev/tools"
	"sotto/internal/modelhub/download"
)

func TestChooseModel(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("My Model.gguf", []byte("GGUF"), 0o644); err != nil {
		t.Fatal(err)
	}
	for choice, want := range map[string][2]string{
		"":                      {"smollm3", "HuggingFaceTB/SmolLM3-3B"},
		"distilgpt2":            {"distilgpt2", "distilbert/distilgpt2"},
		"qwen3.5:9b":            {"qwen3.5:9b", ""},
		"acme/Tiny-GGUF:Q4_K_M": {"demo-tiny-gguf-q4-k-m", "acme/Tiny-GGUF:Q4_K_M"},
		"acme/tiny/tiny.gguf":   {"demo-tiny-gguf", "acme/tiny/tiny.gguf"},
		"My Model.gguf":         {"demo-my-model-gguf", "My Model.gguf"},
	} {
		if got, err := chooseModel(choice); err != nil || [2]string{got.name, got.source} != want {
			t.Errorf("MODEL=%s gives %q from %q (%v), want %q", choice, got.name, got.source, err, want)
		}
	}
	for _, choice := range []string{"absent.gguf", "models/absent.gguf", "./absent"} {
		if _, err := chooseModel(choice); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("MODEL=%s gives %v, want a missing file", choice, err)
		}
	}
}

func TestPrepareAnnouncesAndChecksSpaceBeforeFetching(t *testing.T) {
	var out strings.Builder
	w := workspace{tools.Folder{Dir: filepath.Join(t.TempDir(), ".tools")}, &out}
	fetch := func(context.Context) error {
		out.WriteString("fetched\n")
		return nil
	}
	small, huge := requirement{"small", 2000, 1, fetch}, requirement{"huge", 0, 1 << 60, fetch}

	err := w.prepare(t.Context(), []requirement{small, huge})
	if !errors.Is(err, download.ErrNoSpace) || strings.Contains(out.String(), "fetched\n") {
		t.Errorf("got %v after %q, want a full disk and nothing fetched", err, &out)
	}
	out.Reset()
	err = w.prepare(t.Context(), []requirement{small})
	if err != nil || !strings.Contains(out.String(), "2 KB  small\n") || !strings.HasSuffix(out.String(), "fetched\n") {
		t.Errorf("got %v after %q, want the plan and then the fetch", err, &out)
	}
}

func TestASuggestedModelCountsInTheDiskCheck(t *testing.T) {
	m, err := chooseModel("qwen3.5:9b")
	requirements := workspace{Folder: tools.Folder{Dir: t.TempDir()}}.model(m, demoOllama)
	if err != nil || len(requirements) != 1 || requirements[0].download != 6.6e9 || requirements[0].disk != 6.6e9 {
		t.Errorf("got %+v (%v), want one need of 6.6 GB", requirements, err)
	}
}
