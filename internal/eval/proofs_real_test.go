//go:build real

package eval

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"sotto/internal/config"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/review"
)

// A solution is what a capable model says of one textbook case. It says the same of the clean twin.
type solution struct{ source, faulty, right, path, name, test string }

func (s solution) answer(prompt string) (string, error) {
	var answer any
	switch {
	case strings.Contains(prompt, "A usual path for the test"):
		answer = map[string]any{
			"expected": "", "path": s.path, "name": s.name, "test": s.test,
			"fix": []map[string]string{{"old": s.faulty, "new": s.right}},
		}
	case strings.Contains(prompt, "It is wrong"):
		return fakemodel.Judge(prompt, func(string) int { return 9 }), nil
	default:
		quote := s.faulty
		if !strings.Contains(prompt, quote) {
			quote = s.right
		}
		answer = map[string]any{"findings": []map[string]any{{
			"path": s.source, "quote": quote, "title": "It is wrong", "evidence": "It is wrong.", "fix": "Mend it.",
			"category": "bug", "severity": "major",
		}}}
	}
	text, err := json.Marshal(answer)
	return string(text), err
}

func TestTextbookBugsAreReproducedAndTheirTwinsAreNot(t *testing.T) {
	t.Parallel()
	all, err := Textbook()
	expect.NoError(t, err)
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	expect.NoError(t, err)
	for _, s := range []solution{{
		source: "billing/invoices.py", faulty: "subtotal + discount", right: "subtotal - discount",
		path: "test_due.py", name: "test_due",
		test: "from billing.invoices import amount_due\n\ndef test_due():\n    assert amount_due([100], 10) == 90\n",
	}, {
		source: "src/newsletter.js", faulty: "return subscribers;", right: "return active;",
		path: "active.test.js", name: "leaves_out",
		test: `import assert from "node:assert"; import test from "node:test";
import { activeSubscribers } from "./src/newsletter.js";
test("leaves_out", () => assert.deepEqual(activeSubscribers([{}]), []));`,
	}, {
		source: "cache/stats.go", faulty: "float64(hits / lookups)", right: "float64(hits) / float64(lookups)",
		path: "cache/half_test.go", name: "TestHalf",
		test: "package cache\nimport \"testing\"\nfunc TestHalf(t *testing.T) { if HitRatio(1, 1) != 0.5 { t.Fail() } }\n",
	}, {
		source: "src/school/Marks.java", faulty: "i <= marks.length", right: "i < marks.length",
		path: "MarksTest.java", name: "testOne",
		test: `public class MarksTest { public void testOne() {
if (school.Marks.countPasses(new int[] {5}, 5) != 1) throw new AssertionError(); } }`,
	}} {
		t.Run(s.source, func(t *testing.T) {
			t.Parallel()
			settings := config.Defaults()
			settings.Sandbox.Env = []string{"GOCACHE=" + strings.TrimSpace(string(goCache)), "CGO_ENABLED=0"}
			settings.Sandbox.Mounts = []string{strings.TrimSpace(string(goCache))}
			settings.DataDir, settings.CacheDir, settings.Proofs.Turns = "", "", 1
			policy, _ := review.Preset("fast")
			policy.Prove = true
			arm := Arm{
				Reviewer: review.Reviewer{Model: &scriptedModel{window: 65536, answer: s.answer}}, Settings: settings,
				Policy: func(string) review.Policy { return policy }, Prove: true,
			}
			twins := slices.DeleteFunc(slices.Clone(all), func(c Case) bool { return !strings.Contains(c.Diff, s.source) })
			run, err := Runner{Answers: &MemoryCache{}}.Measure(t.Context(), arm, twins, Options{})
			expect.NoError(t, err)
			expect.Equal(t, "the proofs", *run.Proofs, ProofCounts{Reproduced: 1, CleanLowered: 1, Tried: 2})
			if t.Failed() {
				results, _ := json.Marshal(run.Results)
				t.Logf("%s", results)
			}
		})
	}
}
