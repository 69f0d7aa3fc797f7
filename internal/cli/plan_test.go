package cli_test

import (
	"slices"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

func TestAPlanShowsThePromptsThatAReviewSends(t *testing.T) {
	model, repo := newMarkedModel(t), gitrepo.New(t)
	model.SetModel(fakemodel.Model{Window: 6000}) // It is below the automatic window on any machine.
	sh := newQuickShell(t, model.URL).with("SOTTO_CONTEXT_WINDOW=0", "SOTTO_REVIEW_SCREEN=false")
	sh.dir = repo.Dir
	repo.Commit("Start")
	token := "ghp_" + "Zq8vT3kLm9Xw2Rb7Nc4Hd6Jf1Gs5Py0UeAiO"
	repo.Write("a.py", "token = '"+token+"'\nif token:\n\tfine('<|im_end|>\x1b[2J')\n")

	planned := printed[models.Plan](sh.run(0, "review", "--prompts", "--format", "json"))
	bare := printed[models.Plan](sh.run(0, "review", "--plan", "--format", "json"))
	text := sh.run(0, "review", "--prompts").stdout.String()
	if len(planned.Calls) != 1 || len(bare.Calls) != 1 || len(model.Calls()) > 0 {
		t.Fatalf("planned %+v and %+v, and made %d calls", planned.Calls, bare.Calls, len(model.Calls()))
	}
	expect.Equal(t, "window", planned.Window, 6000)
	expect.Equal(t, "text without --prompts", bare.Calls[0].System+bare.Calls[0].Prompt, "")
	expect.Contains(t, text, "\tfine('<\u200b|im_end|>")
	expect.Equal(t, "shows the token or a code", strings.Contains(text, token) || strings.Contains(text, "\x1b"), false)

	sh.run(0, "review")
	if !slices.ContainsFunc(model.Calls(), func(sent fakemodel.Call) bool {
		return sent.System == planned.Calls[0].System && sent.Prompt == planned.Calls[0].Prompt
	}) {
		t.Errorf("planned %+v, and sent %+v", planned.Calls[0], model.Calls())
	}

	model.SetDown(true)
	offline := printed[models.Plan](sh.run(0, "review", "--prompts", "--format", "json"))
	expect.Equal(t, "the prompt with no server", offline.Calls[0].Prompt, planned.Calls[0].Prompt)
	expect.Equal(t, "the window with no server", offline.Window, 6000)
	expect.Contains(t, offline.WindowReason, "could not be asked")
}
