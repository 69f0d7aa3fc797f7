package eval

import (
	"regexp"
	"strings"
)

// A commitKind is what a commit's subject says that it does.
type commitKind int

const (
	commitOther commitKind = iota
	// commitFix corrects a defect in the code's behaviour, and says which.
	commitFix
	// commitUnclearFix is a revert, or a fix that is cosmetic or says too little to be a case.
	commitUnclearFix
	// commitUnusable can serve as neither a buggy nor a clean case, such as a release or unfinished work.
	commitUnusable
)

func (k commitKind) isFix() bool { return k == commitFix || k == commitUnclearFix }

var (
	revertSubject = regexp.MustCompile(`^[Rr]evert:? "(.*)"`)
	revertWords   = regexp.MustCompile(
		`(?i)\b(revert(s|ed|ing)?|back(ed)? ?out)\b|^(undo|roll ?back)\b|^(fixup|squash|amend)!`,
	)
	unusableWords = regexp.MustCompile(`(?i)\b(wip|release|version|bump(s|ed)?)\b|^merge\b|^v?\d+\.\d+`)
	fixWords      = regexp.MustCompile(
		`(?i)\b((bug|hot)?fix(e[sd]|ing)?|bugs?|crash(es|ing)?|panics?|regression|leaks?|race|deadlock|` +
			`overflow|segfault|npe|off.by.one|infinite (loop|recursion)|incorrect(ly)?|wrong(ly)?)\b`,
	)
	// A feature too may close an issue, by saying that it fixes it.
	issueLinks = regexp.MustCompile(`(?i)\b(fix(e[sd])?|close[sd]?):?\s+(issue\s+)?\S*#\d+`)
	references = regexp.MustCompile(`\S*#\d+|\b[A-Z]{2,}-\d+\b|https?://\S+`)
	otherKinds = regexp.MustCompile(
		`(?i)^(\[[^]]*\]\W*|[\w./-]+: )*(feat(ure)?|chore|refactor\w*|perf|add(s|ed)?|implement\w*|introduce[sd]?|` +
			`support|renamed?|simplif\w+|clean\w*|improve\w*)\b`,
	)
	// cosmeticWords mark a fix of something other than what the code does.
	cosmeticWords = regexp.MustCompile(
		`(?i)\b(typos?|(mis)?spell\w*|grammar|wording|punctuation|docs?|documentation|docstrings?|(java|go|js|` +
			`rust)docs?|readme|changelog|comments?|licen[cs]e|copyright|examples?|tests?|testing|flaky|coverage|` +
			`benchmarks?|ci|build|compil(e|ation)|\w*lint\w*|vet|staticcheck|flake8?|pep ?8|mypy|ruff|clippy|pmd|` +
			`\w+bugs|sonar\w*|codeql|(check|code ?)?style|(go)?fmt|formatting|indent\w*|whitespace|warnings?|` +
			`deprecat\w+|unused|imports?|naming|nits?|review|typings?|types|type (hints?|annotations?|errors?)|` +
			`messages?|msg|logs?|logging|deps|dependenc\w+|version|merge (errors?|conflicts?)|(small|minor|tiny|` +
			`trivial) fix(es)?)\b`,
	)
	fillerWords = regexp.MustCompile(
		`(?i)\b(a|an|the|some|small|minor|quick|more|another|various|it|this|up|for|in|of|to|issues?|problems?|errors?|` +
			`things?|stuff|code|(bug|hot)?fix(e[sd]|ing)?|bugs?)\b`,
	)
	hasWord = regexp.MustCompile(`\pL{2}`)
)

func kindOf(subject string) commitKind {
	text := subject
	if at := issueLinks.FindStringIndex(subject); at != nil && at[0] > 0 {
		text = issueLinks.ReplaceAllString(subject, "")
	}
	text = references.ReplaceAllString(text, "")
	switch {
	case revertWords.MatchString(text):
		return commitUnclearFix
	case !fixWords.MatchString(text) && unusableWords.MatchString(text):
		return commitUnusable
	case !fixWords.MatchString(text):
		return commitOther
	case cosmeticWords.MatchString(text),
		otherKinds.MatchString(text) && !strings.HasPrefix(strings.ToLower(text), "fix"),
		!hasWord.MatchString(fillerWords.ReplaceAllString(text, "")):
		return commitUnclearFix
	}
	return commitFix
}
