package snapshot

import (
	"cmp"
	"errors"
	"time"

	"sotto/internal/source/syntax"
)

// maxParseTime is how long all of a change's files may take to parse. It is for changes that no person wrote.
const maxParseTime = time.Minute

// Parse returns a file's syntax tree, or nil if it has none. The name says which grammar reads the text.
func (p *Pair) Parse(name, grammarOf string, text []byte) *syntax.Tree {
	if text == nil || p.Err() != nil {
		return nil
	}
	if p.parseTime > maxParseTime {
		p.Skipped[name] = "there is too much to parse"
		return nil
	}
	start := time.Now()
	tree, err := p.parser.Parse(p.ctx, grammarOf, text)
	p.parseTime += time.Since(start)
	switch {
	case errors.Is(err, syntax.ErrTooLarge), errors.Is(err, syntax.ErrTooDeep), errors.Is(err, syntax.ErrTooSlow):
		p.Skipped[name] = errors.Unwrap(err).Error()
	case err != nil:
		p.err = cmp.Or(p.err, err)
	}
	return tree
}

// NestsTooDeeply reports whether a text has too many brackets open at once to be given to a parser that recurses.
// It has no regard to strings, which is close enough for a limit.
func NestsTooDeeply(text []byte) bool {
	depth := 0
	for _, c := range text {
		switch c {
		case '[', '{':
			if depth++; depth > syntax.MaxDepth {
				return true
			}
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	return false
}
