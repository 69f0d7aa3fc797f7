package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sotto/chunker"
	"sotto/internal/git"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

// The most that one action returns.
const (
	pageLines  = 80
	maxMatches = 20
	maxFiles   = 60
	maxCommits = 8
)

// ReadTools returns the tools read, search and history. They reach nothing outside the workspace.
func ReadTools(repo *git.Workspace) []Tool {
	return []Tool{{
		Name: "read", Help: `shows a file from a line, or lists a folder such as ".".`,
		Fields: []Field{{Name: "path"}, {Name: "line"}},
		Do: func(ctx context.Context, a Action) (string, error) {
			line, _ := strconv.Atoi(strings.TrimSpace(a["line"])) // Anything else means the top.
			return Page(ctx, repo, CleanPath(a["path"]), line, pageLines)
		},
	}, {
		Name: "search", Help: "finds the lines that hold an exact text.", Fields: []Field{{Name: "text"}},
		Do: func(ctx context.Context, a Action) (string, error) {
			matches, err := repo.Find(ctx, a["text"], maxMatches)
			var b strings.Builder
			for _, m := range matches {
				fmt.Fprintf(&b, "%s:%d: %.200s\n", m.Path, m.Line, strings.TrimSpace(m.Text))
			}
			if err != nil || len(matches) > 0 {
				return b.String(), err
			}
			note, err := searchLimits(ctx, repo)
			return "No line holds that text." + note, err
		},
	}, {
		Name: "history", Help: "lists a file's last commits.", Fields: []Field{{Name: "path"}},
		Do: func(ctx context.Context, a Action) (string, error) {
			commits, err := repo.Log(ctx, CleanPath(a["path"]), maxCommits)
			if err != nil || len(commits) > 0 {
				return strings.Join(commits, "\n"), err
			}
			note, err := inSubmodule(ctx, repo, CleanPath(a["path"]))
			return cmp.Or(note, "It has no commits."), err
		},
	}}
}

// CleanPath tidies a path as a model writes it. One that leaves the tree stays invalid.
func CleanPath(name string) string { return path.Clean(strings.TrimSpace(name)) }

// Page shows some lines of a file, or the files of a folder. Lines have no
// numbers, which a model would copy into its edits.
func Page(ctx context.Context, repo *git.Workspace, name string, from, count int) (string, error) {
	content, err := repo.ReadFile(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if note, err := inSubmodule(ctx, repo, name); note != "" || err != nil {
			return note, err
		}
		return listFolder(ctx, repo, name)
	case errors.Is(err, models.ErrTooLarge):
		return unreadable, nil
	case err != nil:
		return "", err
	}
	return formatPage(name, chunker.DecodeText(content), from, count), nil
}

const unreadable = "That file is binary, or too large to read."

func formatPage(name string, content []byte, from, count int) string {
	switch {
	case bytes.IndexByte(content, 0) >= 0 && !chunker.IsText(name, content):
		return unreadable
	case chunker.IsLFSPointer(content):
		return name + " exists, but is stored in Git LFS. Only a pointer to it is here, so its content is unknown."
	}
	text := strings.NewReplacer("\r\n", "\n", "\x00", "␀").Replace(strings.ToValidUTF8(string(content), "\ufffd"))
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	from = min(max(from, 1), len(lines))
	to := min(from+count-1, len(lines))
	shown, note := lines[from-1:to], ""
	if !utf8.Valid(content) {
		note = " (not UTF-8: \ufffd stands for characters that cannot be shown)"
	}
	if pathkind.IsNotebook(name) {
		if cells, ok := chunker.NotebookCells(content); ok {
			shown, note = nil, " (the notebook's cells, without their outputs)"
			for _, l := range cells {
				if from <= l.Number && l.Number <= to && len(shown) < count {
					shown = append(shown, l.Text)
				}
			}
		}
	}
	return fmt.Sprintf("%s, lines %d to %d of %d%s:\n```\n%s\n```",
		name, from, to, len(lines), note, strings.Join(shown, "\n"))
}

func listFolder(ctx context.Context, repo *git.Workspace, folder string) (string, error) {
	names, err := repo.List(ctx, folder)
	if len(names) > maxFiles { // Show the top level alone.
		prefix := strings.TrimPrefix(folder+"/", "./")
		for i, name := range names {
			if below, _, deeper := strings.Cut(strings.TrimPrefix(name, prefix), "/"); deeper {
				names[i] = prefix + below + "/"
			}
		}
		names = slices.Compact(names)
	}
	return cmp.Or(strings.Join(names, "\n"), "There is no such file. Paths start at the repository's root."), err
}

// inSubmodule returns a note for the model if a path is, or lies in, a submodule, and otherwise "".
func inSubmodule(ctx context.Context, repo *git.Workspace, name string) (string, error) {
	submodules, err := repo.Submodules(ctx)
	for _, folder := range submodules {
		if strings.HasPrefix(name+"/", folder+"/") {
			return folder + " is a submodule. Its files are stored elsewhere and cannot be read here, " +
				"so do not take any of them to be missing.", nil
		}
	}
	return "", err
}

// searchLimits names what a search does not cover, so that finding nothing is not taken for proof.
func searchLimits(ctx context.Context, repo *git.Workspace) (string, error) {
	submodules, err := repo.Submodules(ctx)
	var note string
	if len(submodules) > 0 {
		note = " It may be in a submodule, which cannot be searched: " +
			strings.Join(submodules[:min(len(submodules), maxMatches)], ", ") + "."
	}
	attributes, _ := repo.ReadFile(ctx, ".gitattributes") // Most repositories have none.
	if bytes.Contains(attributes, []byte("filter=lfs")) {
		note += " Files that are stored in Git LFS cannot be searched."
	}
	return note, err
}
