package rules

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
)

// maxPartBytes is the size above which a section, and then a list item or a paragraph, is split further.
const maxPartBytes = 500

// An outline is a document split into parts, which joined together are its text.
type outline struct {
	parts  []part
	tokens int
	// holders lists, for each term, the parts that have it.
	holders map[string][]int
}

// A part is a heading, the text of a short section, or a piece of a long one.
type part struct {
	text string
	// parent is the earlier part without which this one is not understood, or -1. It is a heading, the sentence that
	// leads into a list or an example, the outer list item, or the start of a table.
	parent        int
	heading, code bool
	tokens        int
	traits        traits
	// novelty is the rarity of the part's rarest term, so it is low for one of many parts that say much the same.
	novelty float64
}

func newOutline(text string, counter Counter) *outline {
	s := splitter{text: text}
	s.split()
	o := &outline{parts: s.parts, holders: map[string][]int{}}
	for i := range o.parts {
		p := &o.parts[i]
		p.tokens = counter.Count(p.text)
		o.tokens += p.tokens
		for _, term := range terms(p.text) {
			o.holders[term] = append(o.holders[term], i)
		}
		p.traits = o.traitsOf(i)
	}
	for _, holders := range o.holders {
		rarity := o.rarity(holders)
		for _, i := range holders {
			o.parts[i].novelty = max(o.parts[i].novelty, rarity)
		}
	}
	return o
}

type splitter struct {
	text  string
	parts []part
	// done is how much of the text is in parts.
	done int
}

func (s *splitter) split() {
	type heading struct{ level, part int }
	open := []heading{{0, -1}}
	for n := parse([]byte(s.text)).FirstChild(); n != nil; {
		if h, ok := n.(*ast.Heading); ok {
			for open[len(open)-1].level >= h.Level {
				open = open[:len(open)-1]
			}
			n = n.NextSibling()
			at := s.add(s.start(n, len(s.text)), part{parent: open[len(open)-1].part, heading: true})
			open = append(open, heading{h.Level, at})
			continue
		}
		next := n
		for next != nil && next.Kind() != ast.KindHeading {
			next = next.NextSibling()
		}
		s.blocks(n, next, s.start(next, len(s.text)), open[len(open)-1].part)
		n = next
	}
	s.add(len(s.text), part{parent: -1})
}

// blocks adds the siblings from first up to stop, whose text goes up to end.
func (s *splitter) blocks(first, stop ast.Node, end, parent int) {
	if end-s.done <= maxPartBytes {
		s.add(end, part{parent: parent, code: isCode(first) && first.NextSibling() == stop})
		return
	}
	lead := parent
	for n := first; n != stop; n = n.NextSibling() {
		to, under := s.start(n.NextSibling(), end), parent
		if n.Kind() == ast.KindList || isCode(n) {
			under = lead
		}
		if n.HasChildren() && n.FirstChild().Type() == ast.TypeBlock {
			s.blocks(n.FirstChild(), nil, to, under)
			lead = parent
			continue
		}
		p := part{parent: under, code: isCode(n)}
		if next := n.NextSibling(); next != nil && isCode(next) && s.start(next.NextSibling(), end)-s.done <= maxPartBytes {
			n, to = next, s.start(next.NextSibling(), end) // A short example stays with the text that it follows.
		}
		at := s.add(to, p)
		lead = parent
		if at >= 0 && (n.Parent().Kind() == ast.KindListItem || leadIn.MatchString(s.parts[at].text)) {
			lead = at
		}
	}
}

// start returns where the first line of a block starts, or otherwise if there is no block.
func (s *splitter) start(n ast.Node, otherwise int) int {
	if n == nil {
		return otherwise
	}
	at := n.Pos()
	if n.Lines().Len() > 0 && n.Kind() != ast.KindFencedCodeBlock {
		at = n.Lines().At(0).Start
	}
	at = min(max(at, s.done), len(s.text))
	return s.done + strings.LastIndexByte(s.text[s.done:at], '\n') + 1
}

// add adds the text up to end as one part, or as several if it is long. It returns the last part.
func (s *splitter) add(end int, p part) int {
	for first := len(s.parts); s.done < end; s.done += len(p.text) {
		if len(s.parts) > first && (p.code || s.parts[first].text[0] == '|') {
			p.parent = first
		}
		p.text = firstPiece(s.text[s.done:end])
		s.parts = append(s.parts, p)
		p.heading = false
	}
	return len(s.parts) - 1
}

var (
	leadIn = regexp.MustCompile(`(?:[:：][*_]*|\*\*)\s*$`)
	// breaks match up to the last end of a sentence, of a line and of a word.
	breaks = []*regexp.Regexp{
		regexp.MustCompile(`(?s)^.*(?:[.!?|]\n+|[.!?] +|。\n*)`), regexp.MustCompile(`(?s)^.*\n`), regexp.MustCompile(`^.* `),
	}
)

func firstPiece(text string) string {
	if len(text) <= maxPartBytes {
		return text
	}
	n := maxPartBytes
	for n > maxPartBytes-utf8.UTFMax && !utf8.RuneStart(text[n]) {
		n--
	}
	for _, pattern := range breaks {
		if piece := pattern.FindString(text[:n]); piece != "" {
			return piece
		}
	}
	return text[:n]
}
