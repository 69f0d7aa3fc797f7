package eval

import (
	"regexp"
	"slices"
	"strings"

	"sotto/internal/git"
	"sotto/internal/render"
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

const (
	// shortName is the length of the shortest name of a commit that is recognised in a message.
	shortName = 7
	// causeReach is how many bytes after words such as "regression" the name of the cause may stand.
	causeReach = 120
	maxNote    = 600
)

var (
	revertSubject = regexp.MustCompile(`^(?:\S+: )?[Rr]evert:? "(.*)"`)
	revertWords   = regexp.MustCompile(
		`(?i)\b(revert(s|ed|ing)?|back(ed)? ?out)\b|^(undo|roll ?back)\b|^(fixup|squash|amend)!`,
	)
	unusableWords = regexp.MustCompile(`(?i)\b(wip|release|version|bump(s|ed)?)\b|^merge\b|^v?\d+\.\d+`)
	fixWords      = regexp.MustCompile(
		`(?i)\b((bug|hot)?fix(e[sd]|ing)?|bugs?|crash(es|ing)?|panics?|regression|leaks?|race|deadlock|` +
			`overflow|segfault|npe|off.by.one|infinite (loop|recursion)|incorrect(ly)?|wrong(ly)?)\b`,
	)
	fixedAsAdjective = regexp.MustCompile(`(\pL -*|_)fixed[ _-]`)
	// A feature too may close an issue, by saying that it fixes it.
	issueLinks = regexp.MustCompile(`(?i)\b(fix(e[sd])?|close[sd]?):?\s+(issue\s+)?\S*#\d+`)
	references = regexp.MustCompile(`\S*#\d+|\b[A-Z]{2,}-\d+\b|https?://\S+`)
	otherKinds = regexp.MustCompile(
		`(?i)^(\[[^]]*\]\W*|[\w./-]+: )*(feat(ure)?|chore|refactor\w*|perf|add(s|ed)?|implement\w*|introduce[sd]?|` +
			`support|renamed?|simplif\w+|clean\w*|improve\w*)\b`,
	)
	// cosmeticWords mark a fix of something other than what the code does, and the next two one that often is.
	cosmeticWords = regexp.MustCompile(
		`(?i)\b(typos?|(mis)?spell\w*|grammar|wording|punctuation|docs?|documentation|docstrings?|(java|go|js|` +
			`rust)docs?|readme|changelog|comments?|licen[cs]e|copyright|examples?|tests?|testing|flaky|coverage|` +
			`benchmarks?|ci|\w*lint\w*|vet|staticcheck|flake8?|pep ?8|mypy|ruff|clippy|pmd|\w+bugs|sonar\w*|codeql|` +
			`(check|code ?)?style|(go)?fmt|formatting|indent\w*|whitespace|warnings?|unused|naming|nits?|` +
			`type.?check(s|ing)?)\b`,
	)
	buildWords    = regexp.MustCompile(`(?i)\b(builds?|compil(e|er|ing|ation))\b`)
	doubtfulWords = regexp.MustCompile(
		buildWords.String() + `|\b(deprecat\w+|imports?|review|typings?|types|` +
			`type (hints?|annotations?|errors?)|messages?|msg|logs?|logging|deps|dependenc\w+|version|` +
			`merge (errors?|conflicts?)|(small|minor|tiny|trivial) fix(es)?)\b`,
	)
	fillerWords = regexp.MustCompile(
		`(?i)\b(a|an|the|some|small|minor|quick|more|another|various|it|this|up|for|in|of|to|issues?|problems?|errors?|` +
			`things?|stuff|code|(bug|hot)?fix(e[sd]|ing)?|bugs?)\b`,
	)
	hasWord = regexp.MustCompile(`\pL{2}`)

	// A trailer, or faultWords before a commit's name, say that the commit was wrong. The next two say so
	// only in a fix.
	faultWords    = regexp.MustCompile(`(?i)\b(regress\w*|broken?)\b`)
	originWords   = regexp.MustCompile(`(?i)\b(introduced|caused by)\b`)
	followUpWords = regexp.MustCompile(`(?i)\bfollow-?up (to|for)\b`)
	causeTrailer  = regexp.MustCompile(`(?im)(?:^\s*fixes:?|\breverts)\s+(?:commit\s+)?([0-9a-f]{7,64})\b`)
	// commitName matches a commit's own name, or the number of the pull request that it was.
	commitName = regexp.MustCompile(`\b[0-9a-f]{7,64}\b|(?:#|/pull/)(\d+)`)
	pullNumber = regexp.MustCompile(`\((#\d+)\)$`)
	// noteNoise matches the lines of a message that say nothing of the defect.
	noteNoise = regexp.MustCompile(`(?im)^([\w-]+-(by|id|on):|(fixes|closes|updates|refs?):? \S*#\d+$).*`)
)

func kindOf(subject string) commitKind {
	text := subject
	if at := issueLinks.FindStringIndex(subject); at != nil {
		rest := strings.TrimLeft(issueLinks.ReplaceAllString(subject, ""), ":-,. ")
		if at[0] > 0 || otherKinds.MatchString(rest) {
			text = rest
		}
	}
	text = fixedAsAdjective.ReplaceAllString(references.ReplaceAllString(text, ""), "$1")
	switch {
	case revertWords.MatchString(text):
		return commitUnclearFix
	case !fixWords.MatchString(text) && unusableWords.MatchString(text):
		return commitUnusable
	case !fixWords.MatchString(text):
		return commitOther
	case cosmeticWords.MatchString(text), doubtfulWords.MatchString(text),
		otherKinds.MatchString(text) && !strings.HasPrefix(strings.ToLower(text), "fix"),
		!hasWord.MatchString(fillerWords.ReplaceAllString(text, "")):
		return commitUnclearFix
	}
	return commitFix
}

// isFix reports whether a commit says that it corrects what the code does, or reverts a commit that it names.
func (c *commit) isFix() bool {
	kind := kindOf(c.Subject)
	if len(c.causes) == 0 {
		return kind == commitFix
	}
	message := c.Subject + "\n" + c.Body
	blames := faultWords.MatchString(message) ||
		originWords.MatchString(message) && fixWords.MatchString(issueLinks.ReplaceAllString(message, ""))
	return !cosmeticWords.MatchString(c.Subject) && (kind == commitFix || revertSubject.MatchString(c.Subject) ||
		causeTrailer.MatchString(message) || blames && !buildWords.MatchString(c.Subject))
}

// namesOf returns the keys under which causesOf looks for a commit.
func namesOf(c git.Commit) []string {
	names := []string{c.ID, c.ID[:shortName], "subject " + c.Subject}
	if m := pullNumber.FindStringSubmatch(c.Subject); m != nil {
		names = append(names, m[1])
	}
	return names
}

// causesOf returns the known commits that a message blames or reverts.
func causesOf(c git.Commit, known map[string]*commit) (causes []*commit) {
	add := func(found *commit) {
		if found != nil && !slices.Contains(causes, found) {
			causes = append(causes, found)
		}
	}
	addByID := func(id string) {
		if found := known[id[:shortName]]; found != nil && strings.HasPrefix(found.ID, id) {
			add(found)
		}
	}
	message := c.Subject + "\n" + c.Body
	for _, m := range causeTrailer.FindAllStringSubmatch(message, -1) {
		addByID(strings.ToLower(m[1]))
	}
	if m := revertSubject.FindStringSubmatch(c.Subject); m != nil && causes == nil {
		add(known["subject "+m[1]])
	}
	for _, words := range []*regexp.Regexp{faultWords, originWords, followUpWords} { // The plainest words win.
		if causes != nil {
			break
		}
		for _, at := range words.FindAllStringIndex(message, -1) {
			after := message[at[1]:]
			switch m := commitName.FindStringSubmatchIndex(after); {
			case m == nil || m[0] > causeReach:
			case m[2] >= 0:
				add(known["#"+after[m[2]:m[3]]])
			default:
				addByID(after[m[0]:m[1]])
			}
		}
	}
	return causes
}

// noteOf describes a defect in the words of its fix.
func noteOf(fix git.Commit) string {
	note := fix.Subject
	if body := strings.Fields(noteNoise.ReplaceAllString(fix.Body, "")); len(body) > 0 {
		note = strings.TrimSuffix(note, ".") + ". " + strings.Join(body, " ")
	}
	return render.Shorten(note, maxNote)
}
