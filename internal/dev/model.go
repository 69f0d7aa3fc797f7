package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"sotto/internal/dev/tools"
	"sotto/internal/modelhub"
	"sotto/internal/modelhub/download"
	"sotto/internal/testbed/realmodel"
)

// Ollama's folders within the workspace. The Makefile names the first too.
const (
	testOllama = "ollama-test"
	demoOllama = "ollama-demo"
)

func (m model) stamp() string { return fmt.Sprintln(m.source, m.revision, m.flags) }

func (w workspace) stampPath(m model, store string) string {
	return filepath.Join(w.Dir, store, url.QueryEscape(m.name)+".ready")
}

func (w workspace) hasModel(m model, store string) bool {
	stamp, err := os.ReadFile(w.stampPath(m, store))
	return err == nil && string(stamp) == m.stamp()
}

// requirements returns what is missing of the programs, of m in the Ollama folder called store, and of what converts m.
func (w workspace) requirements(m model, store string, sets ...tools.Set) []requirement {
	weights := w.model(m, store)
	if m.script != "" && len(weights) > 0 {
		sets = append(sets, tools.Converter())
	}
	return append(w.programs(sets...), weights...)
}

// model returns m as a requirement, unless the Ollama folder called store has it.
func (w workspace) model(m model, store string) []requirement {
	if w.hasModel(m, store) {
		return nil
	}
	missing := requirement{disk: m.disk, fetch: func(ctx context.Context) error { return w.addModel(ctx, m, store) }}
	switch {
	case m.source == "":
		missing.what, missing.download = m.name+", from Ollama's library", m.disk
	case m.files == nil && m.revision != "":
		missing.what, missing.download = "a copy of "+m.source, m.disk
	default:
		missing.what = m.source + ", from Hugging Face"
	}
	for _, file := range m.files {
		missing.download += file.Size
	}
	// What an interrupted run downloaded already has its room.
	kept, _ := os.ReadDir(w.downloadDir(m))
	for _, entry := range kept {
		if info, err := entry.Info(); err == nil {
			missing.disk = max(0, missing.disk-info.Size())
		}
	}
	return []requirement{missing}
}

func (w workspace) downloadDir(m model) string {
	return filepath.Join(w.Dir, "downloads", url.QueryEscape(m.name))
}

func (w workspace) addModel(ctx context.Context, m model, store string) error {
	source := m.source
	if m.files != nil {
		var err error
		if source, err = w.downloadModel(ctx, m); err != nil {
			return err
		}
	}
	ollama, err := realmodel.StartOllama(ctx, filepath.Join(w.Dir, store))
	if err != nil {
		return err
	}
	defer ollama.Stop()
	args := []string{"model", "pull", "--", m.name}
	if source != "" {
		args = slices.Concat([]string{"model", "import"}, m.flags, []string{"--", source, m.name})
	}
	if err := w.sotto(ctx, []string{"SOTTO_MODEL_URL=" + ollama.URL, "SOTTO_MODEL=" + m.name}, args...); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(w.downloadDir(m)), os.WriteFile(w.stampPath(m, store), []byte(m.stamp()), 0o644))
}

// downloadModel fetches a pinned model, and returns the folder to import.
func (w workspace) downloadModel(ctx context.Context, m model) (string, error) {
	hub, err := modelhub.NewHub(os.Getenv, http.DefaultTransport)
	if err != nil {
		return "", err
	}
	dir, files := w.downloadDir(m), slices.Clone(m.files)
	converted := filepath.Join(dir, "model.gguf")
	if _, err := os.Stat(converted); err == nil {
		return dir, nil
	}
	for i, file := range files {
		files[i].URL = hub.FileURL(m.source, m.revision, file.Name)
	}
	w.Printer.Step("Fetching " + m.source)
	if err := download.All(ctx, hub.Client(), dir, files, w.Printer); err != nil {
		return "", fmt.Errorf("%w\nRun make again to carry on a broken download. "+
			"HF_ENDPOINT names a mirror of Hugging Face, and the demo takes another model as MODEL=", err)
	}
	if m.script == "" {
		return dir, nil
	}
	w.Printer.Step("Converting it to GGUF, which can take a minute or two")
	if err := w.command(ctx, filepath.Join(w.Bin(), "python3.11"), "-EsB", m.script, dir, converted).Run(); err != nil {
		return "", fmt.Errorf("%s: %w", m.script, err)
	}
	for _, file := range files { // makes room for Ollama's copy
		err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name)))
	}
	return dir, err
}
