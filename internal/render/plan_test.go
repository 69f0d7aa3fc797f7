package render_test

import (
	"io"
	"testing"

	"sotto/internal/render"
	"sotto/models"
)

func TestAPlanListsItsCallsAndShowsPromptsInPlaceOfChunks(t *testing.T) {
	t.Parallel()
	plan := models.Plan{
		Complete: true, Summary: "2 files would be read.", Budget: 900, Window: 16384, WindowReason: "it fits",
		Chunks: []models.PlannedChunk{{Path: "a.go", Tokens: 3, Text: "+\tx++\n"}},
		Calls:  []models.PlannedCall{{Paths: []string{"a.go", "a_test.go"}, Tokens: 40}},
	}
	show := func(w io.Writer) error { return render.PlanText(w, plan, render.Options{}) }
	const end = "\nCall 1 of 1, 40 tokens:\n    a.go\n    a_test.go\n\n2 files would be read.\n" +
		"A chunk may have 900 tokens.\nThe context window is 16384 tokens, because it fits.\n"
	equal(t, written(t, show), "Chunk 1 of 1, 3 tokens: a.go\n  +    x++\n"+end)

	plan.Calls[0].System, plan.Calls[0].Prompt = "Find defects.", "+\tx++\n\n+\x1b[2J\n"
	equal(t, written(t, show), "=== Call 1 of 1, system message ===\nFind defects.\n\n"+
		"=== Call 1 of 1, user message ===\n+\tx++\n\n+\\x1b[2J\n"+end)
}
