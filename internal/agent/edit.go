package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"sotto/internal/git"
	"sotto/internal/secret"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

// Unchanged starts what a model is told of an edit that was not made.
const Unchanged = "Nothing was changed: "

// EditTools returns the tools edit and undo. If afterEdit is not nil, it is called after each change that was made,
// and the model is told its text too.
func EditTools(repo *git.Workspace, afterEdit func(context.Context) (string, error)) []Tool {
	reply := func(ctx context.Context, success, mistake string, err error) (string, error) {
		if err != nil || mistake != "" || afterEdit == nil {
			return cmp.Or(mistake, success), err
		}
		more, err := afterEdit(ctx)
		return strings.TrimSpace(success + "\n" + more), err
	}
	return []Tool{{
		Name: "edit", Fields: []Field{{Name: "path"}, {Name: "old"}, {Name: "new"}}, Mutates: true,
		Help: "replaces old, the faulty lines copied exactly from the file, with new. " +
			"With an empty old, it adds new to the file's end, or makes the file.",
		Do: func(ctx context.Context, a Action) (string, error) {
			mistake, err := Edit(ctx, repo, CleanPath(a["path"]), a["old"], a["new"])
			return reply(ctx, "Edited.", mistake, err)
		},
	}, {
		Name: "undo", Help: "takes back all your edits to a file.", Fields: []Field{{Name: "path"}}, Mutates: true,
		Do: func(ctx context.Context, a Action) (string, error) {
			mistake, err := asMistake(repo.Undo(ctx, CleanPath(a["path"])))
			return reply(ctx, "It is as it was.", mistake, err)
		},
	}}
}

// Edit replaces old in a file, or appends to the file if old is empty. If the edit cannot be made as it was asked
// for, mistake tells the model why.
func Edit(ctx context.Context, repo *git.Workspace, name, old, replacement string) (mistake string, err error) {
	return change(ctx, repo, name, func(content string) (string, string) { return replace(content, old, replacement) })
}

// Insert is Edit for a text that goes at a byte offset of what the workspace's ReadFile returns.
func Insert(ctx context.Context, repo *git.Workspace, name string, at int, text string) (mistake string, err error) {
	return change(ctx, repo, name, func(content string) (string, string) {
		end := lineEnding(content)
		return content[:at] + strings.NewReplacer("\r\n", end, "\n", end).Replace(text) + content[at:], ""
	})
}

func change(
	ctx context.Context, repo *git.Workspace, name string, edit func(content string) (edited, mistake string),
) (mistake string, err error) {
	content, err := repo.ReadFile(ctx, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return asMistake(err)
	}
	edited, mistake := edit(string(content))
	if mistake == "" && pathkind.IsNotebook(name) && !json.Valid([]byte(edited)) {
		mistake = "a notebook must stay valid JSON, so quotes and line breaks in its cells need escapes."
	}
	if mistake != "" {
		return Unchanged + mistake, nil
	}
	return asMistake(repo.WriteFile(ctx, name, []byte(edited)))
}

// asMistake turns an error that is the model's fault into a text for it, and returns any other as it is.
func asMistake(err error) (mistake string, _ error) {
	if errors.Is(err, git.ErrBadPath) || errors.Is(err, models.ErrTooLarge) || errors.Is(err, secret.ErrMask) {
		return Unchanged + err.Error() + ".", nil
	}
	return "", err
}

// lineEnding returns the one that most of a file's lines have.
func lineEnding(content string) string {
	if 2*strings.Count(content, "\r\n") > strings.Count(content, "\n") {
		return "\r\n"
	}
	return "\n"
}

// replace makes an edit in the file's own line endings, or says why it cannot.
func replace(content, old, replacement string) (edited, mistake string) {
	end := lineEnding(content)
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
