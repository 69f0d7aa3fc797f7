//go:build real

package secret

import (
	"math/rand/v2"
	"regexp/syntax"
	"strings"
	"testing"

	"github.com/zricethezav/gitleaks/v8/detect"

	"sotto/internal/testbed/expect"
)

// writeSample writes printable text that a pattern matches.
func writeSample(out *strings.Builder, re *syntax.Regexp, random *rand.Rand) {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			out.WriteString(strings.ToLower(string(re.Rune)))
		} else {
			out.WriteString(string(re.Rune))
		}
	case syntax.OpCharClass:
		var choices []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for c := max(re.Rune[i], ' '); c <= min(re.Rune[i+1], '~'); c++ {
				if c != '\\' {
					choices = append(choices, c)
				}
			}
		}
		if len(choices) > 0 {
			out.WriteRune(choices[random.IntN(len(choices))])
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteByte('.')
	case syntax.OpAlternate:
		writeSample(out, re.Sub[random.IntN(len(re.Sub))], random)
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			writeSample(out, sub, random)
		}
	case syntax.OpRepeat, syntax.OpPlus:
		times := max(re.Min, min(re.Max, 24)*min(re.Min, 1))
		if re.Op == syntax.OpPlus {
			times = 12
		}
		for range times {
			writeSample(out, re.Sub[0], random)
		}
	default:
	}
}

// Each rule is given only some stretches of a text. This holds that against gitleaks itself, which reads all of it.
func TestWhatGitleaksFindsIsMasked(t *testing.T) {
	gitleaks, err := detect.NewDetectorDefaultConfig()
	expect.NoError(t, err)
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for _, r := range gitleaks.Config.GetOrderedRules() {
		// These need a path, or also match what is no secret: a value with spaces, a commit's name, a public ID.
		if r.Regex == nil || r.Path != nil || r.RuleID == privateKeyRule || r.RuleID == curlUserRule ||
			r.RuleID == "sourcegraph-access-token" || strings.HasSuffix(r.RuleID, "-id") {
			continue
		}
		pattern, err := syntax.Parse(r.Regex.String(), syntax.Perl)
		expect.NoError(t, err)
		for range 10 {
			var sample strings.Builder
			writeSample(&sample, pattern, random)
			text := "start\n" + r.Keywords[0] + " " + sample.String() + "\nend\n"
			for _, f := range gitleaks.DetectString(text) {
				if compared++; len(f.Secret) > 8 && strings.Contains(new(Masker).MaskFile("a.txt", text), f.Secret) {
					t.Errorf("%s: %q is not masked", f.RuleID, f.Match)
				}
			}
		}
	}
	if t.Log(compared, "matches"); compared < 1500 {
		t.Error("too few of the samples are secrets")
	}
}
