package agent

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"sotto/internal/git"
)

// An Editor is a repository whose files can be changed.
type Editor interface {
	ReadFile(ctx context.Context, path string) ([]byte, error)
	WriteFile(ctx context.Context, path string, content []byte) error
	Undo(ctx context.Context, path string) error
}

// Editing returns the tools edit and undo.
func Editing(repo Editor) []Tool {
	return []Tool{{
		Name: "edit", Help: `replaces old, copied exactly from the file, with new. With an empty old, it adds new to the file's end, or makes the file.`,
		Fields: []Field{{Name: "path"}, {Name: "old"}, {Name: "new"}}, Changes: true,
		Do: func(ctx context.Context, a Action) (string, bool, error) {
			name := Clean(a["path"])
			content, err := repo.ReadFile(ctx, name)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return outcome("", err)
			}
			edited, mistake := replace(string(content), a["old"], a["new"])
			if mistake != "" {
				return "Nothing was changed: " + mistake, false, nil
			}
			return outcome("Edited.", repo.WriteFile(ctx, name, []byte(edited)))
		},
	}, {
		Name: "undo", Help: "takes back all your edits to a file.", Fields: []Field{{Name: "path"}}, Changes: true,
		Do: func(ctx context.Context, a Action) (string, bool, error) {
			return outcome("It is as it was.", repo.Undo(ctx, Clean(a["path"])))
		},
	}}
}

func outcome(text string, err error) (string, bool, error) {
	if errors.Is(err, git.ErrBadPath) || errors.Is(err, git.ErrTooLarge) {
		return "Nothing was changed: " + err.Error() + ".", false, nil
	}
	return text, false, err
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
