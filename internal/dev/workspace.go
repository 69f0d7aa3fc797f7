package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/format"
	"golang.org/x/term"

	"sotto/internal/dev/tools"
	"sotto/internal/modelhub/download"
	"sotto/internal/modelhub/progress"
)

// A workspace is the .tools folder, and the place to tell the user about it.
type workspace struct {
	tools.Folder
	out io.Writer
}

func newWorkspace() (workspace, error) {
	dir, err := filepath.Abs(".tools")
	if err != nil {
		return workspace{}, err
	}
	w := workspace{tools.Folder{Dir: dir, Printer: progress.New(os.Stdout, isTerminal(os.Stdout))}, os.Stdout}
	return w, os.Setenv("PATH", w.Bin()+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// A requirement is something that is missing from the workspace.
type requirement struct {
	what     string
	download int64 // 0 if unknown
	disk     int64 // at the peak
	fetch    func(context.Context) error
}

func (w workspace) programs(sets ...tools.Set) []requirement {
	var requirements []requirement
	for _, set := range slices.DeleteFunc(sets, w.Has) {
		what := strings.NewReplacer("=cpu*", "", "=", " ").Replace(strings.Join(set.Packages, ", ")) + ", from conda-forge"
		for _, extra := range set.Extras {
			what += "; " + extra.Package + ", from " + string(extra.From)
		}
		if len(requirements) == 0 && !w.HasMicromamba() {
			what += " (with micromamba, from GitHub)"
		}
		requirements = append(requirements, requirement{what, set.Download, set.Disk, func(ctx context.Context) error {
			return w.Install(ctx, set)
		}})
	}
	return requirements
}

// prepare says what is missing, checks that it will fit, and only then fetches it.
func (w workspace) prepare(ctx context.Context, requirements []requirement) error {
	if len(requirements) == 0 {
		return nil
	}
	fmt.Fprintf(w.out, "To be fetched, once, into %s:\n", w.Dir)
	var disk int64
	for _, requirement := range requirements {
		size := "?"
		if requirement.download > 0 {
			size = format.HumanBytes(requirement.download)
		}
		fmt.Fprintf(w.out, "  %7s  %s\n", size, requirement.what)
		disk += requirement.disk
	}
	if disk > 0 {
		fmt.Fprintf(w.out, "The sizes shown need up to %s of disk. `make clean` removes it all.\n\n", format.HumanBytes(disk))
	}
	if err := download.CheckSpace(w.Dir, disk); err != nil {
		return fmt.Errorf("%w; free some and run make again", err)
	}
	for _, requirement := range requirements {
		if err := requirement.fetch(ctx); err != nil {
			return err
		}
	}
	return nil
}

// sotto runs the built program with env in place of the user's own settings, which might name a real forge.
func (w workspace) sotto(ctx context.Context, env []string, args ...string) error {
	config := filepath.Join(w.Dir, "sotto.yaml")
	if err := os.WriteFile(config, []byte("{}\n"), 0o644); err != nil {
		return err
	}
	cmd := w.command(ctx, filepath.Join("bin", "sotto"), append([]string{"--config", config}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		prefix, _, _ := strings.Cut(pair, "_")
		return slices.Contains([]string{"SOTTO", "OLLAMA", "GITHUB", "GITEA"}, prefix)
	})
	cmd.Env = append(cmd.Env, "SOTTO_CACHE_DIR="+filepath.Join(w.Dir, "cache"),
		"SOTTO_DATA_DIR="+filepath.Join(w.Dir, "data"))
	cmd.Env = append(cmd.Env, env...)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("sotto %s: %w", args[0], err)
	}
	return nil
}

func (w workspace) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = w.out, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}
