package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"sotto/internal/git"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

// An Editor is a repository whose files can be changed.
type Editor interface {
	ReadFile(ctx context.Context, path string) ([]byte, error)
	WriteFile(ctx context.Context, path string, content []byte) error
	Undo(ctx context.Context, path string) error
}

// Unchanged starts what a model is told of an edit that was not made.
const Unchanged = "Nothing was changed: "

// EditTools returns the tools edit and undo.
func EditTools(repo Editor) []Tool {
	return []Tool{
		{
			Name:    "edit",
			Help:    `replaces old, the faulty lines copied exactly from the file, with new. With an empty old, it adds new to the file's end, or makes the file.`,
			Fields:  []Field{{Name: "path"}, {Name: "old"}, {Name: "new"}},
			Changes: true,
			Do: func(ctx context.Context, a Action) (string, bool, error) {
				mistake, err := Edit(ctx, repo, Clean(a["path"]), a["old"], a["new"])
				return cmp.Or(mistake, "Edited."), false, err
			},
		},
		{
			Name: "undo", Help: "takes back all your edits to a file.", Fields: []Field{{Name: "path"}}, Changes: true,
			Do: func(ctx context.Context, a Action) (string, bool, error) {
				mistake, err := blame(repo.Undo(ctx, Clean(a["path"])))
				return cmp.Or(mistake, "It is as it was."), false, err
			},
		},
	}
}

// Edit does what the tool of that name does, or tells the model why it cannot.
func Edit(ctx context.Context, repo Editor, name, old, replacement string) (mistake string, err error) {
	content, err := repo.ReadFile(ctx, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return blame(err)
	}
	edited, mistake := replace(string(content), old, replacement)
	if mistake == "" && pathkind.IsNotebook(name) && !json.Valid([]byte(edited)) {
		mistake = "a notebook must stay valid JSON, so quotes and line breaks in its cells need escapes."
	}
	if mistake != "" {
		return Unchanged + mistake, nil
	}
	return blame(repo.WriteFile(ctx, name, []byte(edited)))
}

// blame parts the model's mistakes from failures.
func blame(err error) (mistake string, _ error) {
	if errors.Is(err, git.ErrBadPath) || errors.Is(err, models.ErrTooLarge) {
		return Unchanged + err.Error() + ".", nil
	}
	return "", err
}

// replace makes an edit in the file's own line endings, or says why it cannot.
func replace(content, old, replacement string) (edited, mistake string) {
	end := "\n"
	if 2*strings.Count(content, "\r\n") > strings.Count(content, "\n") {
		end = "\r\n"
	}
	endings := strings.NewReplacer("\r\n", end, "\n", end)
	old, replacement = endings.Replace(old), endings.Replace(replacement)
	switch count := strings.Count(content, old); {
	case old == replacement:
		return "", "old and new are the same."
	case strings.Contains(content+replacement, "\x00"):
		return "", "only text can be edited."
	case old == "":
		if content != "" && !strings.HasSuffix(content, "\n") {
			content += end
		}
		return content + strings.TrimSuffix(replacement, end) + end, ""
	case count == 0:
		return "", "old is not in that file. Copy it exactly, with its indentation, or leave it empty to add to the end."
	case count > 1:
		return "", "old is in the file more than once. Give more of the lines around it."
	}
	return strings.Replace(content, old, replacement, 1), ""
}
