// Package secret finds credentials in text, with gitleaks and its rules, and replaces them with masks.
//
// A mask such as REDACTED_1a2b3c4d is made from where a value was first seen, and not from the value, so no guess can
// be tested against it. One Masker gives two values of a change different masks, and gives the same masks in each run.
// Masking never adds or removes a line, and masking twice changes nothing.
//
// Text is masked where it enters sotto, so that no later step can cut a secret in two or forget it:
//
//   - package git masks the changes, files, matches and commit messages that it reads;
//   - package target masks a patch, and a pull request's title, description and issue;
//   - package sandbox masks what a command prints;
//   - packages store, fixrecord and marker mask what an earlier release stored.
//
// Prompts, reports and logs are masked once more on their way out.
// The names of files and branches are masked only then.
package secret

import (
	"regexp"
	"strings"
)

// maskPrefix starts every mask. A mask is a valid name, so code and data still parse with one in them.
const maskPrefix = "REDACTED_"

var maskPattern = regexp.MustCompile(maskPrefix + `[0-9a-f]{8}`)

// A Certainty says how likely a match is to be a real credential.
type Certainty int

// The degrees of certainty. A match of any degree is masked.
const (
	// Unlikely is for a placeholder, an obvious fake or a public identifier.
	Unlikely Certainty = iota
	// Likely is for a random value that is known only by the words around it, such as "api_key =".
	Likely
	// Certain is for a value in a format that only a credential has.
	Certain
)

// A Secret is one match of a rule. It holds the value itself, so it must never be shown or stored.
type Secret struct {
	// Rule is the ID of the gitleaks rule.
	Rule      string
	Certainty Certainty
	// Parts are the texts to mask: the value or, for a private key, each line of its body.
	Parts []Part
	// Line is where the rule's match starts, from 1.
	Line int
	// Value, Match and Lines are what an allowlist is tested against: the value as gitleaks gives it,
	// all that the rule matched, and the whole lines of that.
	Value, Match, Lines string
}

// A Part is a piece of a secret that lies within one line.
type Part struct {
	Text string
	// Line is its line's number, from 1.
	Line   int
	offset int
}

// text returns the secret as a whole.
func (s Secret) text() string { return strings.Join(s.Texts(), "") }

// Texts returns the text of each part.
func (s Secret) Texts() []string {
	texts := make([]string, len(s.Parts))
	for i, p := range s.Parts {
		texts[i] = p.Text
	}
	return texts
}

// writesMask reports whether putting replacement in the place of some masked code would write a mask
// into a file, either exactly or as a model might misspell it.
func writesMask(code, replacement string) bool {
	return maskPattern.MatchString(replacement) || maskPattern.MatchString(code) && mentions(replacement) > 0
}

// BeforeMask returns a text as far as its first mask, or all of it.
func BeforeMask(text string) string {
	if at := maskPattern.FindStringIndex(text); at != nil {
		return text[:at[0]]
	}
	return text
}

// mentions counts the masks in a text, with the damaged ones.
func mentions(text string) int {
	return strings.Count(strings.ToUpper(text), strings.TrimSuffix(maskPrefix, "_"))
}
