package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sotto/internal/testbed/expect"
	"sotto/review/internal/rules"
)

// repeat returns 49 kB of text from a format with one number in it.
func repeat(format string) string {
	var b strings.Builder
	for i := 0; b.Len() < 49_000; i++ {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestTheRuleAtTheEndOfALongFileIsShown(t *testing.T) {
	t.Parallel()
	const rule = "Prices are in whole cents."
	for name, c := range map[string]struct {
		text string
		cut  bool
	}{
		"sections":   {repeat("## Widget %d\n\nThis widget draws a part of the screen.\n\n") + "## Money\n\n" + rule, false},
		"one list":   {"# Notes\n\n" + repeat("- Widget %d draws a part of the screen.\n") + "- " + rule, false},
		"one line":   {repeat("Widget %d draws a part of the screen. ") + rule, false},
		"table":      {"| Notes |\n|---|\n" + repeat("| Widget %d draws part of a screen |\n") + "| " + rule + " |", false},
		"many musts": {repeat("- Widget %d must never flicker.\n") + "- " + rule, true},
	} {
		for _, file := range []string{"REVIEW.md", "AGENTS.md"} {
			p := ask(t, tree{file: c.text}, "", 819, "m.py price = 9.99")
			expect.Contains(t, p.text, rule)
			expect.Equal(t, name+": cut", p.cut, c.cut)
			expect.Equal(t, name+": under half of the limit", counter{}.Count(p.text) < 400, !c.cut)
		}
	}
}

func TestAnUnusualMustComesBeforeManyThatAreAlike(t *testing.T) {
	t.Parallel()
	target := tree{"AGENTS.md": repeat("- Widget %d must never flicker.\n") + "- Money must be in cents."}
	expect.Contains(t, ask(t, target, "", 819, "m.py price = 9.99").text, "Money must be in cents.")
}

func TestSectionsAreChosenByTheirBearing(t *testing.T) {
	t.Parallel()
	target := tree{"AGENTS.md": "# Guide\n\n## Setup\n\nAlways run `make deps` first.\n\n" +
		"## Languages\n\n### Rust\n\nNever call unwrap.\n\n### Python\n\nAnnotations go on signatures.\n\n" +
		"## `web/`\n\nNever inline styles.\n\n## `billing/`\n\nAmounts are rounded half up.\n\n" +
		"## Clocks\n\nThese are slow:\n\n" + repeat("- The widget number %d.\n") + "- `datetime.utcnow`\n\n" +
		"## Privacy\n\nNever record a password.\n"}
	p := ask(t, target, "", 819, "billing/a.py now = datetime.utcnow()")
	expect.Equal(
		t,
		"rules",
		p,
		prompt{text: "Repository rules, from AGENTS.md:\n# Guide\n\n## Languages\n\n### Python\n\n" +
			"Annotations go on signatures.\n\n## `billing/`\n\nAmounts are rounded half up.\n\n" +
			"## Clocks\n\nThese are slow:\n\n" +
			"- `datetime.utcnow`\n\n## Privacy\n\nNever record a password."},
	)
}

func TestRulesForReviewsComeFirst(t *testing.T) {
	t.Parallel()
	target := tree{
		"AGENTS.md": repeat("- Step %d must come after `run_step`.\n"), "REVIEW.md": "Tenants are kept apart.",
		"pkg/AGENTS.md": "The folder's rule",
	}
	p := ask(t, target, "Be odd.", 200, "pkg/a.go run_step()")
	expect.Contains(t, p.text, "Tenants are kept apart.", "Be odd.", "Step 0 must")
	expect.Equal(t, "cut", p.cut, true)

	target["AGENTS.md"] = "The root's rules" + strings.Repeat(" and more\n", 5000)
	p = ask(t, target, "", 409, "pkg/a.go step(1)")
	expect.Contains(t, p.text, "The root's rules", "The folder's rule")
	expect.Equal(t, "cut", p.cut, true)
}

func TestAnyMarkdownIsWholeOrWithinTheLimit(t *testing.T) {
	t.Parallel()
	pieces := []string{
		"# A\n",
		"## Never\n",
		"B\n===\n",
		"\n",
		"- price\n",
		"  - must\n",
		"1. x:\n",
		"> ",
		"```\n",
		"\t",
		"---\n",
		"<div>\n",
		"[a]: b\n",
		"| a |\n",
		"-\n",
		"#\n",
		"é",
		strings.Repeat("never again ", 50),
		strings.Repeat("語", 200),
	}
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.TrimSpace(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30).Draw(rt, "text"), "") + "z")
		limit, target := rapid.IntRange(0, 400).Draw(rt, "limit"), tree{"AGENTS.md": text}
		if got := ask(t, target, "", 1e5, "a.go").text; got != "Repository rules, from AGENTS.md:\n"+text {
			rt.Fatalf("with room for all of it, got %q", got)
		}
		p := ask(t, target, "", limit, "a.go price")
		if (counter{}).Count(p.text) > limit || strings.ToValidUTF8(p.text, "") != p.text {
			rt.Fatalf("got %q", p.text)
		}
	})
}

func BenchmarkAThousandPrompts(b *testing.B) {
	target := tree{"AGENTS.md": repeat("## Widget %d\n\nIt must never flicker in `web/parts/`.\n\n")}
	code := strings.Repeat("total := order.UnitPrice * quantity // the widget's price\n", 100)
	for b.Loop() {
		r := rules.NewReader(target, counter{})
		for i := range 1000 {
			path := fmt.Sprintf("pkg/%d/a.go", i)
			set, err := r.For(b.Context(), path, "")
			expect.NoError(b, err)
			r.Text([]rules.File{{Path: path, Code: code, Rules: set}}, 819)
		}
	}
}
