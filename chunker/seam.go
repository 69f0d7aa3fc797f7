package chunker

import (
	"math"
	"strings"

	"sotto/models"
)

// A seam is a place between two changed rows. The higher, the better to cut at.
type seam int

const (
	seamPair        seam = iota // between a removed line and its replacement
	seamLine                    // between any other neighbours
	seamDeclaration             // after a blank line, before one that is not indented
	seamBlock                   // across a few lines of context
	seamHunk                    // between hunks
)

// seamBefore returns the seam in front of s.changed[n], where n is above 0.
func (s *sheet) seamBefore(n int) seam {
	if n == len(s.changed) {
		return seamHunk
	}
	above, below := &s.rows[s.changed[n-1]], &s.rows[s.changed[n]]
	between := s.changed[n] - s.changed[n-1] - 1
	sameFunction := above.function.len() > 0 && above.function == below.function
	switch {
	case above.hunk != below.hunk, between > 2*usualContext:
		return seamHunk
	case between > 0:
		return seamBlock
	case above.Kind == models.LineRemoved && below.Kind == models.LineAdded:
		return seamPair
	case !sameFunction && strings.TrimSpace(above.Text) == "" && below.Text != "" && below.Text[0] > ' ':
		return seamDeclaration
	default:
		return seamLine
	}
}

// middle returns the seam that halves s.changed most evenly, of the best kind
// that the sheet has. Only one between hunks may be far from even.
func (s *sheet) middle() int {
	size := func(n int) int { return min(len(s.rows[s.changed[n]].Text), maxLineBytes) + len(gapLine) }
	total := 0
	for n := range s.changed {
		total += size(n)
	}
	best, bestKind, bestSkew := 1, seamPair, math.MaxInt
	for n, above := 1, 0; n < len(s.changed); n++ {
		above += size(n - 1)
		kind, skew := s.seamBefore(n), max(2*above-total, total-2*above)
		if s.rows[s.changed[n]].hunk == s.rows[s.changed[n-1]].hunk {
			kind = min(kind, seamBlock)
			if skew > total/2 {
				kind = min(kind, seamLine)
			}
		}
		if kind > bestKind || kind == bestKind && skew < bestSkew {
			best, bestKind, bestSkew = n, kind, skew
		}
	}
	return best
}
