package inference

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A token is one step of a reply, with the likeliest tokens for that step.
// The values are the model's own, from before temperature and the schema.
type token struct {
	Text    string  `json:"token"`
	Logprob float64 `json:"logprob"`
	Top     []token `json:"top_logprobs"`
}

// probability is at most 1 whatever a server says, so that no sum overflows.
func (t token) probability() float64 { return math.Exp(min(t.Logprob, 0)) }

// scalar matches JSON's strings and bare words. No valid text ends with a key,
// so the last match is the last value.
var scalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\pL\pN_-]+(?:\.\pN+)?`)

// probabilities weighs the choices at the place where the answer's last scalar starts.
func probabilities(answer string, tokens []token, choices []string) map[string]float64 {
	if len(choices) == 0 {
		return nil
	}
	tokens, lead := fromLastScalar(answer, tokens)
	weights := weigh(tokens, lead, "", choices)
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	if total == 0 {
		return nil
	}
	result := make(map[string]float64, len(choices))
	for i, choice := range choices {
		result[choice] += weights[i] / total
	}
	return result
}

// fromLastScalar returns the tokens from the one in which the value starts, and
// what precedes the value within that token. It works from the end, because
// thinking comes first and servers leave some of its tokens out.
func fromLastScalar(answer string, tokens []token) (rest []token, lead string) {
	places := scalar.FindAllStringIndex(answer, -1)
	if len(places) == 0 {
		return nil, ""
	}
	place := places[len(places)-1]
	var stream strings.Builder
	for _, t := range tokens {
		stream.WriteString(t.Text)
	}
	value := answer[place[0]:place[1]]
	offset := strings.LastIndex(stream.String(), value)
	if offset < 0 {
		return nil, ""
	}
	if value[0] == '"' {
		offset++
	}
	for i, t := range tokens {
		if offset < len(t.Text) {
			return tokens[i:], t.Text[:offset]
		}
		offset -= len(t.Text)
	}
	return nil, ""
}

// weigh sums, for each choice, the first step's tokens that begin it, given what
// is already said of the value. If the token that was written begins several
// choices, the next step shares out its weight.
func weigh(tokens []token, lead, said string, choices []string) []float64 {
	weights := make([]float64, len(choices))
	if len(tokens) == 0 {
		return weights
	}
	written, options := tokens[0], tokens[0].Top
	spell := func(t token) string {
		return strings.ToLower(strings.TrimLeft(said+strings.TrimPrefix(t.Text, lead), " \t\r\n\"'"))
	}
	// The schema can force a token from outside the list. Alone, it would look certain.
	listed := slices.ContainsFunc(options, func(t token) bool { return t.Text == written.Text })
	if !listed &&
		slices.ContainsFunc(options, func(t token) bool { return len(choicesStartingWith(spell(t), choices)) > 0 }) {
		options = append(slices.Clone(options), written)
	}
	shared := 0.0
	for _, option := range options {
		switch matches := choicesStartingWith(spell(option), choices); {
		case len(matches) == 1:
			weights[matches[0]] += option.probability()
		case len(matches) > 1 && spell(option) == spell(written):
			shared += option.probability()
		}
	}
	if shared > 0 {
		next, total := weigh(tokens[1:], "", spell(written), choices), math.SmallestNonzeroFloat64
		for _, weight := range next {
			total += weight
		}
		for i := range weights {
			weights[i] += shared * (next[i] / total)
		}
	}
	return weights
}

// choicesStartingWith lists the choices that a text could be the start of. Punctuation after a whole choice ends it.
func choicesStartingWith(text string, choices []string) []int {
	if text == "" {
		return nil
	}
	whole := strings.TrimRight(text, " \t\r\n\"',.}]")
	var matches []int
	for i, choice := range choices {
		choice = strings.ToLower(choice)
		if choice == whole {
			return []int{i}
		}
		if strings.HasPrefix(choice, text) {
			matches = append(matches, i)
		}
	}
	return matches
}

// choiceOnFirstLine returns the choice that stands alone on a text's first line, if words follow that line.
func choiceOnFirstLine(text string, choices []string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	first = strings.ToLower(strings.Trim(first, " \t\r*`."))
	if rest == "" || !slices.Contains(choices, first) {
		return ""
	}
	return first
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
}
