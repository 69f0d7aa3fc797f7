package agent_test

import (
	"errors"
	"strings"
	"testing"

	"sotto/internal/agent"
	"sotto/internal/git"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
)

func TestToolsSayWhatTheyCannotShow(t *testing.T) {
	g := gitrepo.New(t)
	g.Write(".gitattributes", "big.py filter=lfs\n")
	g.Write("big.py", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n")
	g.Write("a.sql", "\xff\xfeG\x00O\x00\n\x00")
	g.Write("a.c", "// caf\xe9\n")
	g.Write("a.ipynb", `{"cells": [{"cell_type": "code", "outputs": ["PLOT"], "source": "run()"}]}`)
	g.Git("update-index", "--add", "--cacheinfo", "160000,"+g.Commit("Start")+",libs/shared")
	g.Git("commit", "-qm", "Add a submodule")
	repo, err := git.Open(t.Context(), g.Dir)
	expect.NoError(t, err)
	t.Cleanup(func() { repo.Close() })
	workspace, err := repo.Workspace(t.Context(), g.Git("rev-parse", "HEAD"))
	expect.NoError(t, err)
	for _, step := range [][2]string{
		{act("read", "path", "libs/shared/money.py"), "libs/shared is a submodule"},
		{act("read", "path", "libs/shared"), "libs/shared is a submodule"},
		{act("history", "path", "libs/shared/money.py"), "libs/shared is a submodule"},
		{act("read", "path", "libs/shared2/money.py"), "no such file"},
		{act("search", "text", "to_cents"), "libs/shared. Files that are stored in Git LFS"},
		{act("read", "path", "big.py"), "stored in Git LFS"},
		{act("read", "path", "a.sql"), "```\nGO\n```"},
		{act("read", "path", "a.c"), "not UTF-8"},
		{act("read", "path", "a.ipynb"), "```\n# %% [code]\nrun()\n```"},
		{act("edit", "path", "a.ipynb", "old", "run()", "new", `run("a")`), "must stay valid JSON"},
	} {
		tools := append(agent.ReadTools(workspace), agent.EditTools(workspace, nil)...)
		turns, err := agent.Loop{Model: newScriptedModel(step[0]), Turns: 1, Tools: tools}.Run(t.Context())
		if !errors.Is(err, agent.ErrStuck) || len(turns) != 1 || !strings.Contains(turns[0].Result, step[1]) {
			t.Errorf("%s: got %+v and %v", step[0], turns, err)
		}
	}
}
