package git

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"sotto/models"
)

// Git's search for functions takes time in proportion to a file's length times
// its changes, so both are limited.
const (
	maxFunctionChanges  = 400
	maxFunctionFileSize = "256k"
	functionTimeout     = 5 * time.Second
	functionBatch       = 100
)

// scriptFunction finds the line that starts a function, class or method in
// JavaScript or TypeScript, for which git has no driver. A line with "!" rules out.
// Any statement at the margin counts, as many ways of naming a function start so.
const scriptFunction = `!^[[:blank:]]*` +
	`(if|else|for|while|do|switch|catch|with|return|throw|await|new|typeof)([^[:alnum:]_$]|$)
^[[:blank:]]*((export[[:blank:]]+)?(default[[:blank:]]+)?((async|abstract)[[:blank:]]+)?` +
	`(function[[:blank:]*(]|class[[:blank:]]).*)$
^([[:alpha:]_$].*)$
^[[:blank:]]*([[:alpha:]_$][[:alnum:]_$]*:[[:blank:]]*(async[[:blank:]]+)?function[[:blank:]*(].*)$
^[[:blank:]]*((describe|it|test)(\.[a-z]+)?\(.*)$
^[[:blank:]]*(([a-z]+[[:blank:]]+)*[*#]?[[:alpha:]_$][[:alnum:]_$]*(<[^()]*>)?` +
	`\([^()'"]*\)(:[^=;]+)?[[:blank:]]*\{)[[:space:]]*$
^[[:blank:]]*(((public|private|protected|static|async)[[:blank:]]+)+#?[[:alpha:]_$][[:alnum:]_$]*(<[^()]*>)?\(.*)$`

// drivers holds git's diff driver for each file extension.
var drivers = map[string]string{
	".go": "golang", ".py": "python", ".pyi": "python", ".java": "java", ".kt": "kotlin", ".kts": "kotlin",
	".rs": "rust", ".php": "php", ".rb": "ruby", ".cs": "csharp", ".m": "objc", ".pl": "perl", ".pm": "perl",
	".c": "cpp", ".h": "cpp", ".cc": "cpp", ".cpp": "cpp", ".cxx": "cpp", ".hpp": "cpp",
	".sh": "bash", ".bash": "bash", ".ex": "elixir", ".exs": "elixir",
	".js": "script", ".jsx": "script", ".mjs": "script", ".cjs": "script",
	".ts": "script", ".tsx": "script", ".mts": "script", ".cts": "script",
}

func driverAttributes() string {
	var b strings.Builder
	for ext, driver := range drivers {
		fmt.Fprintf(&b, "*%s diff=%s\n", ext, driver)
	}
	return b.String()
}

// Functions returns the first and last new-side line of each function around a
// file's changes. It finds none in a language that git has no driver for, nor in
// a large or heavily changed file.
func (d *Diff) Functions(ctx context.Context, file models.File) ([][2]int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if extents, ok := d.extents[file.Path]; ok || !hasFunctions(file) {
		return extents, nil
	}
	batch := d.takeBatch(file)
	// Git takes a file above the threshold for binary, and so passes over it.
	git := d.repo.scratch.with("GIT_CONFIG_PARAMETERS='core.bigFileThreshold=" + maxFunctionFileSize + "'")
	files, err := d.compare(ctx, git.withTimeout(functionTimeout), batch, "--unified=0", "--function-context")
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if d.extents == nil {
		d.extents = map[string][][2]int{}
	}
	for _, f := range batch {
		d.extents[f.Path] = nil
	}
	for _, f := range files {
		d.extents[f.Path] = extentsOf(f.Hunks)
	}
	return d.extents[file.Path], err
}

// hasFunctions reports whether it is worth asking git for a file's functions.
func hasFunctions(file models.File) bool {
	edited := file.Status != models.StatusAdded && file.Status != models.StatusDeleted && len(file.Hunks) > 0
	return edited && drivers[path.Ext(file.Path)] != "" && file.ChangedLines() <= maxFunctionChanges
}

// notePending notes the files that Functions may be asked about, so that one run of
// git can answer for many. The chunker parses Go for itself.
func (d *Diff) notePending(files []models.File) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pending = nil
	for _, f := range files {
		if hasFunctions(f) && path.Ext(f.Path) != ".go" {
			d.pending = append(d.pending, models.File{Path: f.Path, OldPath: f.OldPath})
		}
	}
}

// takeBatch returns file and the pending files that follow it.
func (d *Diff) takeBatch(file models.File) []models.File {
	from := slices.IndexFunc(d.pending, func(f models.File) bool { return f.Path == file.Path })
	if from < 0 {
		return []models.File{file}
	}
	to := min(from+functionBatch, len(d.pending))
	batch := slices.Clone(d.pending[from:to])
	d.pending = slices.Delete(d.pending, from, to)
	return batch
}

func extentsOf(hunks []models.Hunk) [][2]int {
	var extents [][2]int
	for _, h := range hunks {
		lines := slices.DeleteFunc(h.Lines, func(l models.Line) bool { return l.Kind == models.LineRemoved })
		if len(lines) > 0 {
			extents = append(extents, [2]int{lines[0].Number, lines[len(lines)-1].Number})
		}
	}
	return extents
}
