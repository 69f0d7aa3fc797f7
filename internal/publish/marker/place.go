package marker

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"sotto/internal/source/codeline"
)

const (
	// maxLines is the most lines whose hashes one place holds.
	maxLines  = 32
	hashBytes = 4
)

// A Place identifies some code that a comment is about, without holding it.
type Place struct {
	Fingerprint string `json:"fingerprint,omitempty"`
	// File is the hash of the path.
	File string `json:"file"`
	// From and To are line numbers at the marker's head.
	From int `json:"start_line"`
	To   int `json:"end_line"`
	// Lines holds the hashes of the lines that are distinctive.
	Lines []string `json:"lines,omitempty"`
	Trace *Trace   `json:"trace,omitempty"`
}

// Overlaps reports whether two places of one commit share a line.
func (p Place) Overlaps(other Place) bool {
	return p.File == other.File && p.From <= other.To && other.From <= p.To
}

// Hash returns the short hash by which a marker names a path, a branch or some code.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:hashBytes])
}

// LineHashes hashes each distinctive line of code, without its white space.
func LineHashes(code string) []string {
	var hashes []string
	for line := range strings.Lines(code) {
		h := Hash(codeline.Squeeze(line))
		if len(hashes) < maxLines && !codeline.Commonplace(line) && !slices.Contains(hashes, h) {
			hashes = append(hashes, h)
		}
	}
	return hashes
}
