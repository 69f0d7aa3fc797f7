package related

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sotto/internal/source/codeline"
	"sotto/internal/source/syntax"
	"sotto/models"
)

// A behaviour is what a caller could notice of a change to a definition, other than its signature.
type behaviour struct {
	// value is true if a constant lost or changed a line of its value.
	value bool
	// results is true if a statement that returns a result changed, and computed if one changed that assigns to a
	// variable which is returned. newlyEmpty is true if the result may now be nil or the like, and could not before.
	results, computed, newlyEmpty bool
	// errors is true if what it raises, catches or returns as an error changed. newlyFails is true if it had no errors,
	// and neverFails if it has none now.
	errors, newlyFails, neverFails bool
	// lostErrors names the errors that no longer come out of it.
	lostErrors []string
}

func (b behaviour) differs() bool { return b.value || b.results || b.computed || b.errors }

// compareBehaviour compares two forms of a definition, given the lines of the diff that the old one spans.
func compareBehaviour(old, now definition, lines []models.Line) (b behaviour) {
	if old.Kind == syntax.KindValue {
		b.value = losesLine(old.in.textOf(old.Lines), now.in.textOf(now.Lines))
		return b
	}
	if old.Kind != syntax.KindFunction || old.Body == now.Body || codeline.SameShape(old.Body, now.Body) {
		return b
	}
	before, after := old.exits(), now.exits()
	lost, gained := exitsNotIn(before, after), exitsNotIn(after, before)
	for _, e := range slices.Concat(lost, gained) {
		b.errors = b.errors || e.fails
		b.results = b.results || !e.fails && (!e.bare || mayBeEmpty(after))
	}
	isError := func(e exit) bool { return e.fails && !e.catches }
	b.newlyEmpty = b.results && mayBeEmpty(after) && !mayBeEmpty(before)
	b.newlyFails = slices.ContainsFunc(after, isError) && !slices.ContainsFunc(before, isError)
	b.neverFails = slices.ContainsFunc(before, isError) && !slices.ContainsFunc(after, isError)
	for _, e := range lost {
		b.lostErrors = append(b.lostErrors, errorNames(e, isError(e), after)...)
	}
	for _, e := range gained {
		b.lostErrors = append(b.lostErrors, errorNames(e, e.catches, before)...)
	}
	b.computed = slices.ContainsFunc(lines, func(l models.Line) bool {
		return isChanged(l) && slices.ContainsFunc(assignedIn(l.Text), func(name string) bool {
			return slices.ContainsFunc(after, func(e exit) bool { return !e.fails && slices.Contains(e.words, name) })
		})
	})
	return b
}

// losesLine reports whether a value differs by more than its layout, its comments and new lines.
func losesLine(before, after []string) bool {
	code := func(lines []string) (code []string) {
		for _, line := range lines {
			if !isComment(line) {
				code = append(code, strings.ReplaceAll(codeline.Squeeze(line), ",", ""))
			}
		}
		return code
	}
	before, after = code(before), code(after)
	if strings.Join(before, "") == strings.Join(after, "") {
		return false
	}
	slices.Sort(after)
	return slices.ContainsFunc(before, func(line string) bool {
		_, isKept := slices.BinarySearch(after, line)
		return !isKept && line != ""
	})
}

func exitsNotIn(exits, others []exit) []exit {
	texts := map[string]bool{}
	for _, e := range others {
		texts[e.text] = true
	}
	return slices.DeleteFunc(slices.Clone(exits), func(e exit) bool { return texts[e.text] })
}

// errorNames returns, if it applies, the names of errors in an exit that no other of its kind has.
func errorNames(e exit, applies bool, others []exit) []string {
	return slices.DeleteFunc(slices.Clone(e.words), func(word string) bool {
		isName := unicode.IsUpper(rune(word[0])) || strings.HasPrefix(word, "err") && isCompound(word)
		return !applies || !isName || isCommonName(word) || slices.ContainsFunc(others, func(o exit) bool {
			return o.catches == e.catches && slices.Contains(o.words, word)
		})
	})
}

// testsError matches Go code that does more with an error than give up: it tells one from another, or acts on success.
var testsError = regexp.MustCompile(`\.(?:Is|As)\w*\(|[eE]rr [!=]= (?:[^n]|n[^i])|[eE]rr\.\(|(?:[eE]rr|\)) == nil`)

// weigh says how likely the new behaviour is to break a use, and why. It returns 0 if the use could not notice it.
func (b behaviour) weigh(at site) (weight float64, what string) {
	const result, errors = "whose result changed", "whose errors changed"
	handling := at.text()
	reacts := len(at.handlers) > 0 || testsError.MatchString(handling)
	switch {
	case slices.ContainsFunc(b.lostErrors, func(name string) bool { return indexWord(handling, name) >= 0 }):
		return 0.9, errors
	case b.newlyEmpty && at.used && !at.checked:
		return 0.85, "which may now return nothing"
	case b.neverFails && reacts:
		return 0.7, "which no longer reports an error"
	case b.value:
		return 0.5, "whose value changed"
	case b.errors && reacts:
		return 0.65, errors
	case b.newlyFails && !at.checked:
		return 0.6, "which may now fail"
	case b.results && at.used && !at.passedOn:
		return 0.55, result
	case b.computed && at.used && !at.passedOn:
		return 0.45, result
	case (b.results || b.computed) && at.used:
		return 0.35, result
	case b.errors:
		return 0.3, errors
	}
	return 0, ""
}

// assignment matches the names to the left of an assignment, with a type before or after them.
var assignment = regexp.MustCompile(`(\w+(?:\s*,\s*\$?\w+)*)\s*[)\]}]?\s*(?:\[[^\]]*\]|:[^=(]+?)?\s*[:+*/|&-]?=[^=>~]`)

// assignedIn returns the variables that a line assigns to.
func assignedIn(line string) []string {
	at := assignment.FindStringSubmatchIndex(line + " ")
	if at == nil || isComment(line) {
		return nil
	}
	if before := line[:at[0]]; strings.Contains(before, "(") && !strings.HasSuffix(strings.TrimSpace(before), "(") ||
		at[0] > 0 && line[at[0]-1] == '(' && at[0] > 1 && isWordByte(line[at[0]-2]) {
		return nil // It is the keyword of an argument.
	}
	return strings.FieldsFunc(line[at[2]:at[3]], func(r rune) bool { return strings.ContainsRune(", \t$", r) })
}

var commentStart = regexp.MustCompile(`^\s*(?://|#(?:\s|$|#)|/\*|\*(?:\s|/|$)|--\s|<!--)`)

func isComment(line string) bool { return commentStart.MatchString(line) }
