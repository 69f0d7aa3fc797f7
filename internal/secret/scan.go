package secret

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/zricethezav/gitleaks/v8/detect"
)

// Gitleaks runs a rule over all of a text that has its keyword anywhere, which can take seconds for a megabyte.
// So each rule is given only the stretches in which it could match. These are in bytes.
const (
	// A token is long enough to be a secret at minToken, or at minTokenWithDigit if it has a digit.
	minToken, minTokenWithDigit = 16, 10
	// A rule's keyword stands at most keywordBefore before a token, or within its first keywordWithin.
	keywordBefore, keywordWithin = 64, 1024
	// matchBefore is how far before a token a match may start, and maxToken how much of a token is read.
	matchBefore, maxToken = 128, 8 << 10
	// A wide rule is given wideBefore before its keyword, and at least wideAfter after it.
	wideBefore, wideAfter = 512, 16 << 10
)

// maxExamined is how many secrets a text may have before the generic rule, which is slow, is no longer run on it.
// What that rule might match is then masked, and not reported. Only a table of data has so many.
const maxExamined = 1000

// A span is a range of offsets, without its end.
type span struct{ from, to int }

// A scanner finds the secrets in one text.
type scanner struct {
	path, text string
	// plain is the text without the escapes that a notebook or JSON has, and lower is that in lower case.
	// Both keep the text's offsets.
	plain, lower string
	lineStarts   []int
	found        []Secret
}

// scan returns the secrets in a text, in order. Of two that overlap, it keeps the more certain or else the longer.
func scan(path, text string, own []*rule) []Secret {
	if len(text) < minTokenWithDigit {
		return nil
	}
	s := &scanner{path: path, text: text, plain: strings.ReplaceAll(strings.ReplaceAll(text, `\"`, ` "`), `\n`, "  ")}
	s.lower = lowerASCII(s.plain)
	for token := range tokens(s.plain) {
		s.scanToken(token)
	}
	for _, r := range slices.Concat(builtIn().wide, own) {
		s.scanWide(r)
	}
	return withoutRepeats(s.found)
}

// tokens yields the runs of characters that are long enough to be, or to hold, a key.
func tokens(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && isTokenByte(text[i]) {
				i++
			}
			long := i-start >= minToken || i-start >= minTokenWithDigit && hasDigit(text[start:i])
			if long && !yield(span{start, i}) {
				return
			}
		}
	}
}

func (s *scanner) scanToken(token span) {
	rules := builtIn()
	around := span{s.startBefore(token), min(len(s.text), token.to+2, token.from+maxToken)}
	var tried []*rule
	from := max(around.from, token.from-keywordBefore)
	for _, keyword := range rules.keywords.find(s.lower[from:min(token.to, token.from+keywordWithin)]) {
		for _, r := range rules.byKeyword[keyword] {
			if slices.Contains(tried, r) {
				continue
			}
			tried = append(tried, r)
			switch {
			case r.ID != GenericRule:
				s.detect(r, around, token)
			case !hasDigit(s.text[token.from:around.to]): // The rule's own allowlist would drop the value.
			case len(s.found) < maxExamined:
				s.detect(r, around, token)
			default:
				s.maskUnexamined(token)
			}
		}
	}
}

// startBefore returns where a match could start: on the token's line or, if that has nothing else, the one above.
func (s *scanner) startBefore(token span) int {
	from := max(0, token.from-matchBefore)
	const blank = " \t\r\n\"'`"
	before := strings.TrimRight(s.plain[from:token.from], blank)
	before = strings.TrimRight(strings.TrimSuffix(before, " value:"), blank) // Its name is on the line above.
	return from + strings.LastIndexByte(before, '\n') + 1
}

// maskUnexamined masks the end of a token that follows a word such as "key", without asking the generic rule.
func (s *scanner) maskUnexamined(token span) {
	text := s.text[token.from:token.to]
	value := text[strings.LastIndexAny(strings.TrimRight(text, "="), "=:")+1:]
	if len(value) >= minTokenWithDigit && hasDigit(value) && !strings.Contains(value, maskPrefix) &&
		strings.Trim(value, "0123456789.") != "" {
		part := Part{Text: value, Line: s.lineOf(token.from), offset: token.to - len(value)}
		s.found = append(s.found, Secret{Rule: GenericRule, Parts: []Part{part}})
	}
}

func (s *scanner) scanWide(r *rule) {
	for _, keyword := range r.Keywords {
		for at := 0; at < len(s.text); at += wideAfter {
			next := strings.Index(s.lower[at:], keyword)
			if next < 0 {
				break
			}
			at += next
			around := span{max(0, at-wideBefore), min(len(s.text), at+2*wideAfter)}
			// A value at either edge may be cut short. If it is a real one, another stretch holds all of it.
			s.detect(r, around, span{around.from + min(around.from, wideBefore/2), at + wideAfter + wideBefore})
		}
	}
}

// detect runs a rule on a stretch of the text, and keeps the secrets that overlap the wanted part of it.
func (s *scanner) detect(r *rule, stretch, wanted span) {
	at := stretch.from
	fragment := detect.Fragment{Raw: s.plain[at:stretch.to], FilePath: s.path} //nolint:staticcheck // Detect needs it.
	for _, f := range r.detector().Detect(fragment) {
		at += strings.Index(s.plain[at:], f.Match)
		match := span{at, at + len(f.Match)}
		value := span{at + strings.LastIndex(f.Match, f.Secret), 0}
		value.to, at = value.from+len(f.Secret), match.to
		if value.to > wanted.from && value.from < wanted.to {
			s.add(r, match, value)
			if r.ID == kubernetesRule {
				s.addSiblings(r, value)
			}
		}
	}
}

func (s *scanner) add(r *rule, match, value span) {
	parts, certainty := s.classify(r, match, value)
	if len(parts) == 0 {
		return
	}
	found := Secret{
		Rule: r.ID, Certainty: certainty, Line: s.lineOf(match.from),
		Value: s.text[value.from:value.to], Match: s.text[match.from:match.to],
		Lines: s.text[s.line(match.from).from:max(s.line(match.to-1).to, match.to)],
	}
	for _, p := range parts {
		found.Parts = append(found.Parts, Part{Text: s.text[p.from:p.to], Line: s.lineOf(p.from), offset: p.from})
	}
	s.found = append(s.found, found)
}

// lineOf returns the number of the line that holds an offset.
func (s *scanner) lineOf(offset int) int {
	if s.lineStarts == nil {
		s.lineStarts = []int{0}
		for line := range strings.Lines(s.text) {
			s.lineStarts = append(s.lineStarts, s.lineStarts[len(s.lineStarts)-1]+len(line))
		}
	}
	return sort.SearchInts(s.lineStarts, offset+1)
}

// line returns the line that holds an offset, without its ending.
func (s *scanner) line(offset int) span {
	n := s.lineOf(offset)
	from := s.lineStarts[n-1]
	return span{from, from + len(strings.TrimRight(s.text[from:s.lineStarts[n]], "\r\n"))}
}

func (s Secret) extent() span {
	last := s.Parts[len(s.Parts)-1]
	return span{s.Parts[0].offset, last.offset + len(last.Text)}
}

func withoutRepeats(found []Secret) (kept []Secret) {
	slices.SortStableFunc(found, func(a, b Secret) int { return a.extent().from - b.extent().from })
	for _, s := range found {
		last := len(kept) - 1
		if last < 0 || kept[last].extent().to <= s.extent().from {
			kept = append(kept, s)
		} else if outranks(s, kept[last]) {
			kept[last] = s
		}
	}
	return kept
}

func outranks(a, b Secret) bool {
	specific := func(s Secret) int {
		if s.Rule == GenericRule || s.Rule == bearerRule {
			return 0
		}
		return 1
	}
	size := func(s Secret) int { return s.extent().to - s.extent().from }
	return cmp.Or(int(a.Certainty-b.Certainty), size(a)-size(b), specific(a)-specific(b)) > 0
}
