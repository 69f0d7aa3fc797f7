//go:build real && linux

package cli_test

import (
	"testing"

	"sotto/internal/testbed/forgebed"
)

func TestADraftCarriesItsWalkthrough(t *testing.T) {
	t.Parallel()
	bed, p := forgebed.NewGitea(t, forgebed.Options{}), projects()["python"]
	pr := p.open(t, bed)
	comment(t, bed.Other, pr, p.source, 2, "Why not a shift?")
	sh := fixShell(t, newScriptedModel(t, action{"action": "add_test", "path": p.tests, "code": p.newTest}, p.mend(),
		done("")), bed.Env()...)
	facts := []string{
		"**Answers** `m.py:1`", "This squares it.", "test_three without the fix: 0 passed, 1 failed", "Left to discuss",
		"Why not a shift?",
	}
	sh.fix(0, pr.URL, "--push")
	mustHold(t, drafts(t, bed, pr)[0].Body, append(facts, "## Walkthrough")...)

	sh = sh.with("SOTTO_MODEL_URL=" + newWalkingModel(t).URL)
	draft := drafts(t, bed, pr)[0]
	mustHold(t, sh.run(0, "walk", draft.URL, "--no-review").stdout.String(), append(facts, "By a call.")...)
}
