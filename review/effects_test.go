package review_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"sotto/inference"
	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review"
)

// effects is what a policy does to the review of one small change. The fields
// from ScreenCode on describe the requests about cart.py, the file that has a bug.
type effects struct {
	Calls, Findings, Coverage string

	ScreenCode, FinderCode string
	// Quotes is the schema's list of the lines that a finding may quote, if it has one.
	Quotes string
	// Passes has what each of the finder's requests looks for, and Samples its seed and temperature.
	Passes, Samples string
	// ScreenContext and FinderContext name the kinds of snippet that were shown.
	ScreenContext, FinderContext string

	// JudgeCompares is the code that the judge is asked to compare with the finding's.
	JudgeCompares                    string
	JudgeHasExamples, JudgeMayThink  bool
	JudgeHasFacts, ReportHasTheFacts bool
}

// balancedEffects are those of the default preset. The screen clears tax.py, and
// of the finder's two claims about cart.py, the one about untouched code is dropped. Two
// claims fill a list, so the finder is asked a second time, to go on.
func balancedEffects() effects {
	return effects{
		Calls:         "screen 2, finder 2, judge 1",
		Findings:      "cart.py:3, cart.py:1 untouched",
		Coverage:      "cart.py reviewed, tax.py screened",
		ScreenCode:    " open_cart()\n start()\n-add(price)\n+add(cost)\n+finish()\n```",
		FinderCode:    "  open_cart()\n  start()\n- add(price)\n3 + add(cost)\n4 + finish()",
		Passes:        "general",
		Samples:       "0/0",
		ScreenContext: "callers uses adrs definitions",
		FinderContext: "callers uses adrs definitions",
	}
}

// Each case states every effect that differs from the default's, so it also shows that a lever does nothing else.
func TestWhatEachPresetAndLeverDoes(t *testing.T) {
	unscreened := func(want *effects) {
		want.Coverage, want.ScreenCode, want.ScreenContext = "cart.py reviewed, tax.py reviewed", "", ""
	}
	for name, set := range map[string]func(p *review.Policy, want *effects){
		"preset balanced": func(*review.Policy, *effects) {},
		"preset fast": func(p *review.Policy, want *effects) {
			*p = preset(t, "fast")
			want.ScreenContext, want.FinderContext = "", ""
		},
		"preset deep": func(p *review.Policy, want *effects) {
			*p = preset(t, "deep")
			unscreened(want)
			want.Calls = "screen 0, finder 4, judge 1"
			want.Findings = "cart.py:3, cart.py:1 untouched" + strings.Repeat(", cart.py:3 merged, cart.py:1 untouched", 3)
			want.Passes, want.Samples = "general logic security rules", "0/0 0/0 0/0 0/0"
			want.FinderContext = "callers uses adrs definitions history"
			want.JudgeHasFacts, want.ReportHasTheFacts = true, true
		},
		"screen false": func(p *review.Policy, want *effects) {
			p.Screen = false
			unscreened(want)
			want.Calls = "screen 0, finder 1, judge 1"
		},
		"view before_after": func(p *review.Policy, want *effects) {
			p.View = "before_after"
			want.FinderCode = "Before:\n  open_cart()\n  start()\n- add(price)\n" +
				"After:\n  open_cart()\n  start()\n3 + add(cost)\n4 + finish()"
			want.ScreenCode = strings.NewReplacer("3 +", "+", "4 +", "+").Replace(want.FinderCode)
		},
		"quote line": func(p *review.Policy, want *effects) {
			p.Quote = "line"
			want.Quotes = "add(price) add(cost) finish()"
		},
		"passes security and rules": func(p *review.Policy, want *effects) {
			p.Passes = []string{"security", "rules"}
			want.Calls = "screen 2, finder 4, judge 1"
			want.Findings += ", cart.py:3 merged, cart.py:1 untouched"
			want.Passes, want.Samples = "security rules", "0/0 0/0"
		},
		"samples 3": func(p *review.Policy, want *effects) {
			p.Samples = 3
			want.Calls = "screen 2, finder 5, judge 1"
			want.Findings += ", cart.py:3 merged, cart.py:3 merged, cart.py:4 outvoted"
			want.Passes, want.Samples = "general general general", "0/0 1/0.7 2/0.7"
		},
		"context history and callers": func(p *review.Policy, want *effects) {
			p.Context = []models.Relation{models.RelationHistory, models.RelationCallers}
			want.ScreenContext, want.FinderContext = "callers history", "callers history"
		},
		"refute false": func(p *review.Policy, want *effects) {
			p.Refute = false
			want.Calls, want.Findings = "screen 2, finder 2, judge 2", "cart.py:3, cart.py:1"
		},
		"judge examples": func(p *review.Policy, want *effects) { p.Judge, want.JudgeHasExamples = "examples", true },
		"judge before":   func(p *review.Policy, want *effects) { p.Judge, want.JudgeCompares = "before", "add(price)" },
		"judge fix":      func(p *review.Policy, want *effects) { p.Judge, want.JudgeCompares = "fix", "add(total)" },
		"judge thinking": func(p *review.Policy, want *effects) { p.Judge, want.JudgeMayThink = "thinking", true },
		"investigate true": func(p *review.Policy, want *effects) {
			p.Investigate = true
			want.JudgeHasFacts, want.ReportHasTheFacts = true, true
		},
	} {
		t.Run(name, func(t *testing.T) {
			policy, want := preset(t, "balanced"), balancedEffects()
			set(&policy, &want)
			got := reflect.ValueOf(effectsOf(t, policy))
			for field, value := range reflect.ValueOf(want).Fields() {
				if got := got.FieldByIndex(field.Index); !got.Equal(value) {
					t.Errorf("%s: got %#v, want %#v", field.Name, got, value)
				}
			}
		})
	}
}

func effectsOf(t *testing.T, policy review.Policy) effects {
	t.Helper()
	in := input(
		edit("cart.py", 1, " open_cart()", " start()", "-add(price)", "+add(cost)", "+finish()"),
		steps("tax.py", 1),
	)
	in.Policy, in.Index, in.Investigator = policy, cannedRepository{}, cannedRepository{}
	in.Target = tree{"REVIEW.md": "Prices include tax."}
	firstSample := func(req inference.Request) bool { return req.Seed == 0 }
	lastSample := func(req inference.Request) bool { return req.Seed == 2 }
	model := claiming(
		claim{Quote: "add(cost)", Title: "Adds the wrong amount", Suggestion: "add(total)"},
		claim{Quote: "open_cart()", Title: "Never closes", only: firstSample},
		claim{Quote: "finish()", Title: "Ends too soon", only: lastSample},
	)
	model.info.Thinking = true
	report := runWith(t, screening(model), in)
	got := effects{Calls: model.counts(), Findings: placements(report), Coverage: coverage(report)}

	const code, snippet = `(?s)(?:File cart\.py:|\+\+\+ b/cart\.py)\n(.*?)\n\n`, `> snippet of (\w+)`
	screened := model.shown(screen, "add(cost)")
	got.ScreenCode, got.ScreenContext = captures(code, screened), captures(snippet, screened)
	var passes, samples []string
	for _, req := range model.asked(finder) {
		if !strings.Contains(req.Prompt, "add(cost)") || strings.Contains(req.Prompt, "already reported") {
			continue // It is about tax.py, or asks the model to go on after a full list.
		}
		got.FinderCode, got.FinderContext = captures(code, req.Prompt), captures(snippet, req.Prompt)
		got.Quotes = allowedQuotes(t, req.Schema)
		passes = append(passes, cmp.Or(captures(`Look only .*?(logic|security|rules)`, req.Prompt), "general"))
		samples = append(samples, fmt.Sprint(req.Seed, "/", req.Temperature))
	}
	got.Passes, got.Samples = strings.Join(passes, " "), strings.Join(samples, " ")

	judged := model.asked(judge)[0]
	expect.Contains(t, judged.Prompt, "> Adds the wrong amount")
	equal(t, "the judge shares the finder's system prompt", judged.System, model.asked(finder)[0].System)
	got.JudgeCompares = captures(`(?:the code there was|would write instead):\n> (.*)`, judged.Prompt)
	got.JudgeHasExamples = strings.Contains(judged.System, "Examples of scoring")
	got.JudgeMayThink = judged.Think && judged.MaxTokens > 100
	got.JudgeHasFacts = strings.Contains(judged.Prompt, "> "+cannedFacts)
	if seen := report.Findings[0].Investigation; seen != nil {
		got.ReportHasTheFacts = seen.Facts == cannedFacts
	}
	return got
}

func preset(t *testing.T, name string) review.Policy {
	t.Helper()
	p, err := review.Preset(name)
	expect.NoError(t, err)
	return p
}

// captures returns the first group of each match of a pattern, joined by spaces.
func captures(pattern, text string) string {
	var found []string
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return strings.Join(found, " ")
}

func allowedQuotes(t *testing.T, schema json.RawMessage) string {
	t.Helper()
	type node struct {
		Properties map[string]*node
		Items      *node
		Enum       []string
	}
	var root node
	expect.NoError(t, json.Unmarshal(schema, &root))
	return strings.Join(root.Properties["findings"].Items.Properties["quote"].Enum, " ")
}

const cannedFacts = "Cost leaves out the tax."

// A cannedRepository has one snippet of each kind, and the same facts about every finding.
type cannedRepository struct{}

func (cannedRepository) Related(_ context.Context, _ models.File, how models.Relation) ([]models.Snippet, error) {
	return []models.Snippet{{Path: "shop.py", Text: "snippet of " + string(how)}}, nil
}

func (cannedRepository) Investigate(context.Context, review.Model, models.Finding) (models.Investigation, error) {
	return models.Investigation{Facts: cannedFacts}, nil
}
