package chunker

import (
	"math"
	"strings"

	"sotto/models"
)

// A boundary is a place between two changed rows. The higher its value, the better a place it is to cut.
type boundary int

const (
	boundaryPair        boundary = iota // between a removed line and its replacement
	boundaryLine                        // between any other neighbours
	boundaryDeclaration                 // after a blank line, before one that is not indented
	boundaryBlock                       // across a few lines of context
	boundaryHunk                        // between hunks
)

// boundaryBefore returns the boundary in front of t.changed[n], where n is above 0.
func (t *lineTable) boundaryBefore(n int) boundary {
	if n == len(t.changed) {
		return boundaryHunk
	}
	above, below := &t.rows[t.changed[n-1]], &t.rows[t.changed[n]]
	between := t.changed[n] - t.changed[n-1] - 1
	sameFunction := above.function.len() > 0 && above.function == below.function
	switch {
	case above.hunk != below.hunk, between > 2*usualContext:
		return boundaryHunk
	case between > 0:
		return boundaryBlock
	case above.Kind == models.LineRemoved && below.Kind == models.LineAdded:
		return boundaryPair
	case !sameFunction && strings.TrimSpace(above.Text) == "" && below.Text != "" && below.Text[0] > ' ':
		return boundaryDeclaration
	default:
		return boundaryLine
	}
}

// middle returns the index at which to halve t.changed: the most even cut at the best kind
// of boundary. A very uneven cut is preferred only if it falls between hunks.
func (t *lineTable) middle() int {
	const gutterBytes = 4 // so that an empty line has some size
	size := func(n int) int { return min(len(t.rows[t.changed[n]].Text), maxLineBytes) + gutterBytes }
	total := 0
	for n := range t.changed {
		total += size(n)
	}
	best, bestKind, bestSkew := 1, boundaryPair, math.MaxInt
	for n, above := 1, 0; n < len(t.changed); n++ {
		above += size(n - 1)
		kind, skew := t.boundaryBefore(n), max(2*above-total, total-2*above)
		if t.rows[t.changed[n]].hunk == t.rows[t.changed[n-1]].hunk {
			kind = min(kind, boundaryBlock)
			if skew > total/2 {
				kind = min(kind, boundaryLine)
			}
		}
		if kind > bestKind || kind == bestKind && skew < bestSkew {
			best, bestKind, bestSkew = n, kind, skew
		}
	}
	return best
}
