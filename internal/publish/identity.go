package publish

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sotto/models"
)

// These bound a marker's length.
const (
	maxPlaces = 40
	maxLines  = 32
	hashBytes = 4
)

// filler matches the words that say nothing about where a line is. A line made
// only of them, such as "} else {" or "return nil, err", identifies no place.
var filler = regexp.MustCompile(`(?i)^(?:if|else|then|fi|do|done|begin|end|try|catch|except|finally|default|` +
	`return|break|continue|pass|raise|throw|err|error|ok|nil|null|none|true|false|0|1)$`)

// A place identifies some code that a comment is about, without holding it.
type place struct {
	Fingerprint string `json:"fingerprint,omitempty"`
	// File is the hash of the path.
	File string `json:"file"`
	// From and To are line numbers at the marker's head.
	From int `json:"start_line"`
	To   int `json:"end_line"`
	// Lines holds the hashes of the lines that are not trivial.
	Lines []string `json:"lines,omitempty"`
	Trace *trace   `json:"trace,omitempty"`
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:hashBytes])
}

// lineHashes hashes each distinctive line of code, without its white space.
func lineHashes(code string) []string {
	var hashes []string
	for line := range strings.Lines(code) {
		h := hash(strings.Join(strings.Fields(line), ""))
		if len(hashes) < maxLines && !trivial(line) && !slices.Contains(hashes, h) {
			hashes = append(hashes, h)
		}
	}
	return hashes
}

func trivial(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return !slices.ContainsFunc(words, func(word string) bool { return !filler.MatchString(word) })
}

// markerFor returns the marker of a finding's comment: its own place first, then
// the others, whose code is read from the diff.
func (p *poster) markerFor(ctx context.Context, f models.Finding) marker {
	m := marker{Kind: kindFinding, Head: p.Head, Run: p.run, Severity: f.Severity}
	add := func(at models.Place, code string) {
		m.Places = append(m.Places, place{at.Fingerprint, hash(at.Path), at.StartLine, at.EndLine, lineHashes(code), p.traceOf(ctx, at)})
	}
	add(models.Place{Path: f.Path, StartLine: f.StartLine, EndLine: f.EndLine, Fingerprint: f.Fingerprint}, f.Code)
	for _, at := range f.AlsoAt[:min(len(f.AlsoAt), maxPlaces-1)] {
		add(at, p.diff.code(at.Path, at.StartLine, at.EndLine))
	}
	return m
}

// covers reports whether the comment with the earlier marker already speaks of
// any place of the later one.
func (d diff) covers(earlier, later marker) bool {
	for _, a := range earlier.Places {
		for _, b := range later.Places {
			if d.samePlace(a, b, earlier.Head == later.Head) {
				return true
			}
		}
	}
	return false
}

func (d diff) samePlace(earlier, later place, sameHead bool) bool {
	switch {
	case earlier.Fingerprint != "" && earlier.Fingerprint == later.Fingerprint:
		return true
	case sameHead && earlier.File == later.File && earlier.From <= later.To && later.From <= earlier.To:
		return true
	case earlier.File != later.File && (sameHead || !d.mayHaveMoved(earlier.File, later.File)):
		return false
	}
	return slices.ContainsFunc(earlier.Lines, func(h string) bool { return slices.Contains(later.Lines, h) })
}
