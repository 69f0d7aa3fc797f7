package snapshot

import (
	"cmp"
	"errors"
	"time"

	"sotto/internal/source/syntax"
)

// maxTime is how long the whole check may take. It is for changes that no person wrote.
const maxTime = time.Minute

// HasTimeFor reports whether there is time left to examine a file. If there is not, it notes the file as skipped.
func (p *Pair) HasTimeFor(name string) bool {
	if time.Since(p.started) > maxTime {
		p.Skipped[name], p.TimedOut = "the time ran out", true
		return false
	}
	return p.Err() == nil
}

// Parse returns a file's syntax tree, or nil if it has none. The extension of grammarOf chooses the grammar.
func (p *Pair) Parse(name, grammarOf string, text []byte) *syntax.Tree {
	if text == nil || !p.HasTimeFor(name) {
		return nil
	}
	tree, err := p.parser.Parse(p.ctx, grammarOf, text)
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
