package modelhub

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"sotto/internal/modelhub/progress"
)

var (
	unsupportedArchitecture = regexp.MustCompile(`(?i)(unsupported|unknown) (model )?architecture`)
	refusedQuantisation     = regexp.MustCompile(`(?i)quantization is only supported|unsupported quantiz`)
)

func (o *Ollama) create(ctx context.Context, job Import, files modelFiles) error {
	digests, err := o.upload(ctx, files, o.printer)
	if err != nil {
		return err
	}
	var status string
	request := &api.CreateRequest{Model: job.Name, Files: digests, Quantize: job.Quantize, Template: job.Template}
	err = o.api.Create(ctx, request, func(update api.ProgressResponse) error {
		status = update.Status
		if update.Total > 0 {
			o.printer.Transfer("Quantising", update.Completed, update.Total)
		} else if status != succeeded && !strings.Contains(status, "sha256:") {
			o.printer.Step("Ollama: " + status)
		}
		return nil
	})
	if err == nil && status != succeeded {
		err = errUnfinished
	}
	switch {
	case err == nil:
		return nil
	case unsupportedArchitecture.MatchString(err.Error()):
		return architectureError(err)
	case refusedQuantisation.MatchString(err.Error()):
		return inputErrorf("create %s: %w; leave out --quantize, or import a GGUF file made that way", job.Name, err)
	}
	return fmt.Errorf("create %s: %w", job.Name, err)
}

// checkArchitecture asks Ollama whether it can convert a model before gigabytes are moved. It has no call for that,
// so it is given the configuration with empty weights: this always fails, and only the reason matters.
func (o *Ollama) checkArchitecture(ctx context.Context, config string) error {
	digests, err := o.upload(ctx, modelFiles{configName: config}, progress.New(io.Discard, false))
	if err != nil {
		return err
	}
	empty := fmt.Sprintf("sha256:%x", sha256.Sum256(nil))
	if err := o.api.CreateBlob(ctx, empty, strings.NewReader("")); err != nil {
		return fmt.Errorf("send a file to Ollama: %w", err)
	}
	digests["model.safetensors"] = empty
	request := &api.CreateRequest{Model: "sotto-architecture-check", Files: digests}
	err = o.api.Create(ctx, request, func(api.ProgressResponse) error { return nil })
	if err != nil && unsupportedArchitecture.MatchString(err.Error()) {
		return architectureError(err)
	}
	return ctx.Err()
}

func architectureError(err error) error {
	return inputErrorf("this Ollama cannot convert the model: %w\n"+
		"It runs more architectures than it converts, so import a GGUF build (as in OWNER/NAME-GGUF:Q4_K_M), "+
		"or make one with llama.cpp's convert_hf_to_gguf.py", err)
}

// upload gives Ollama the files that it lacks, and returns the digest for each name.
func (o *Ollama) upload(ctx context.Context, files modelFiles, printer *progress.Printer) (map[string]string, error) {
	digests := map[string]string{}
	err := files.read(ctx, printer, "Checking", func(name string, content io.Reader) error {
		sum := sha256.New()
		_, err := io.Copy(sum, content)
		digests[name] = fmt.Sprintf("sha256:%x", sum.Sum(nil))
		return err
	})
	if err != nil {
		return nil, err
	}
	return digests, files.read(ctx, printer, "Sending to Ollama", func(name string, content io.Reader) error {
		held, err := o.api.HeadBlob(ctx, digests[name])
		if err == nil && !held {
			err = o.api.CreateBlob(ctx, digests[name], content)
		}
		if err != nil {
			return fmt.Errorf("send %q to Ollama: %w; "+
				"check the server's disk, and the size limit of any proxy before it", name, err)
		}
		return nil
	})
}

// read passes each file to use, showing one transfer for them all.
func (m modelFiles) read(
	ctx context.Context, printer *progress.Printer, label string, use func(name string, content io.Reader) error,
) error {
	var before, total int64
	contents, sizes := map[string]io.Reader{}, map[string]int64{}
	for name, path := range m {
		file, size, err := open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		// Closing the file is what ends a long read on Ctrl-C.
		defer context.AfterFunc(ctx, func() { file.Close() })()
		contents[name] = file
		sizes[name] = size
		total += size
	}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		counter := &progress.Counter{Bytes: before, Report: func(done int64) { printer.Transfer(label, done, total) }}
		err := use(name, io.TeeReader(contents[name], counter))
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return err
		}
		before += sizes[name]
		printer.Transfer(label, before, total)
	}
	return nil
}
