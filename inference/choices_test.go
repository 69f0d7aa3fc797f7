package inference

import (
	"math"
	"testing"
)

type odds = map[string]float64

func step(text string, top odds) token {
	t := token{Text: text, Logprob: math.Log(max(top[text], 0.01))}
	for other, probability := range top {
		t.Top = append(t.Top, token{Text: other, Logprob: math.Log(probability)})
	}
	return t
}

func TestProbabilities(t *testing.T) {
	boolean, verdict := []string{"true", "false"}, []string{"bug", "fine", "fix"}
	for name, c := range map[string]struct {
		answer  string
		tokens  []token
		choices []string
		want    odds
	}{
		"variants are summed": {
			"true",
			[]token{step("true", odds{"true": .2, " True": .1, `"TRUE`: .1, "fal": .1, "The": .3, "truely": .1, " ": .1})},
			boolean,
			odds{"true": .8, "false": .2},
		},
		"after thinking and a reason": {
			`{"why":"\"true\"","bug": true}`,
			[]token{
				step("true", odds{"true": 1}), step(`</think>{"why":"\"`, nil), step("true", odds{"true": 1}),
				step(`\"","bug":`, nil),
				step(" true", odds{" true": .3, " false}": .1}), step("}", nil), step("<|im_end|>", nil),
			},
			boolean,
			odds{"true": .75, "false": .25},
		},
		"in a token with the colon": {
			`{"bug":false}`,
			[]token{step(`{"bug`, nil), step(`":false`, odds{`":false`: .3, `":true`: .1, `":`: .5}), step("}", nil)},
			boolean,
			odds{"true": .25, "false": .75},
		},
		"after the quote, and an ambiguous prefix is left out": {
			`"bug"`,
			[]token{step(`"`, odds{"fine": 1}), step("b", odds{"b": .3, "B": .1, "fi": .4, "fine": .1}), step(`ug"`, nil)},
			verdict,
			odds{"bug": .8, "fine": .2, "fix": 0},
		},
		"an ambiguous prefix that was written": {
			`"fine"`,
			[]token{step(`"`, nil), step("fi", odds{"fi": .4, "bug": .4}), step("ne", odds{"ne": .3, "x": .1}), step(`"`, nil)},
			verdict,
			odds{"bug": .5, "fine": .375, "fix": .125},
		},
		"digits": {
			"7",
			[]token{step("7", odds{"7": .3, "8": .1, "77": .5})},
			[]string{"7", "8"},
			odds{"7": .75, "8": .25},
		},
		"written, unlisted": {"true", []token{step("true", odds{"False": .03})}, boolean, odds{"true": .25, "false": .75}},
		"no choice listed":  {"true", []token{step("true", odds{"Yes": .9})}, boolean, nil},
		"no tokens":         {"true", nil, boolean, nil},
	} {
		got := probabilities(c.answer, c.tokens, c.choices)
		same := len(got) == len(c.want)
		for choice, want := range c.want {
			same = same && math.Abs(got[choice]-want) < 1e-9
		}
		if !same {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
