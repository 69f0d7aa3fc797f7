package modelhub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/format"

	"sotto/internal/modelhub/download"
	"sotto/internal/modelhub/progress"
)

// An Import describes a model to bring into Ollama.
type Import struct {
	Source   string // a GGUF file, a folder or a Hugging Face name
	Name     string // what Ollama will call it; a model of that name is replaced
	Quantize string // optional
	Template string // optional: the chat template's text
	Hub      *Hub
	CacheDir string // holds a download until it has been imported
}

// Import creates a model, and reports whether Ollama knows no chat template for it.
// A source that exists on disk is never looked up on the hub.
// A mistake in the job is an [InputError].
func (o *Ollama) Import(ctx context.Context, job Import) (noTemplate bool, err error) {
	if err := errors.Join(checkName(job.Name), checkQuantize(job.Quantize)); err != nil {
		return false, err
	}
	defer o.printer.End()
	info, err := os.Stat(job.Source)
	source, onHub := job.Hub.parseReference(job.Source)
	switch {
	case err == nil:
		err = o.importLocal(ctx, job, info.IsDir())
	case onHub:
		err = o.importRemote(ctx, job, source)
	case errors.Is(err, fs.ErrNotExist):
		err = inputErrorf("%q is no file or folder here, nor a Hugging Face name such as OWNER/NAME", job.Source)
	default:
		err = InputError{err}
	}
	if err != nil {
		return false, err
	}
	shown, err := o.api.Show(ctx, &api.ShowRequest{Model: job.Name})
	if err != nil {
		return false, fmt.Errorf("check %s after importing it: %w", job.Name, err)
	}
	return lacksTemplate(shown), nil
}

func checkQuantize(level string) error {
	// The second row is for versions of Ollama that convert safetensors for their MLX engine.
	known := []string{
		"", "q8_0", "q4_k_m", "q4_k_s", "f16", "f32",
		"int4", "int8", "nvfp4", "mxfp4", "mxfp8",
	}
	if !slices.Contains(known, strings.ToLower(level)) {
		return inputErrorf("--quantize %q is not a level that Ollama makes; use q8_0, q4_K_M, q4_K_S, f16 or f32, "+
			"or import a GGUF file made that way", level)
	}
	return nil
}

func (o *Ollama) importLocal(ctx context.Context, job Import, isFolder bool) error {
	find := ggufFile
	if isFolder {
		find = localFolder
	}
	files, err := find(job.Source)
	if err != nil {
		return err
	}
	if err := o.ping(ctx); err != nil {
		return err
	}
	if config, ok := files[configName]; ok {
		if err := o.checkArchitecture(ctx, config); err != nil {
			return err
		}
	}
	return o.create(ctx, job, files)
}

func (o *Ollama) importRemote(ctx context.Context, job Import, source reference) error {
	if job.CacheDir == "" {
		return inputErrorf("there is no home folder to download into; set SOTTO_CACHE_DIR")
	}
	if err := o.ping(ctx); err != nil {
		return err
	}
	listed, err := job.Hub.list(ctx, source)
	if err != nil {
		return err
	}
	names, err := choose(source.repo, slices.Collect(maps.Keys(listed)), source.choice)
	if err != nil {
		return err
	}
	dir := filepath.Join(job.CacheDir, "downloads", strings.ReplaceAll(source.repo, "/", "--"))
	var wanted []download.File
	var size int64
	for _, name := range names {
		wanted = append(wanted, listed[name])
		size += listed[name].Size
	}
	if slices.Contains(names, configName) {
		quiet := progress.New(io.Discard, false)
		if err := download.All(ctx, job.Hub.client, dir, []download.File{listed[configName]}, quiet); err != nil {
			return job.Hub.explain(source.repo, err)
		}
		if err := o.checkArchitecture(ctx, filepath.Join(dir, configName)); err != nil {
			return err
		}
	}
	o.printer.Step(fmt.Sprintf("Fetching %s of %s into %s", format.HumanBytes(size), source.repo, dir))
	if err := download.All(ctx, job.Hub.client, dir, wanted, o.printer); err != nil {
		return job.Hub.explain(source.repo, err)
	}
	files, err := inFolder(dir, names)
	if err == nil {
		err = o.create(ctx, job, files)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe download is kept in %s for the next try", err, dir)
	}
	return os.RemoveAll(dir)
}
