package secret

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Identify returns a change's leaks with their Key and Mask set. The oldest must come first.
func (m *Masker) Identify(leaks []Leak) []Leak {
	leaks = slices.Clone(leaks)
	keys, count := map[string]string{}, map[string]int{}
	for i, l := range leaks {
		if keys[l.text()] == "" {
			group := l.Rule + " " + m.group(l)
			count[group]++
			keys[l.text()] = fmt.Sprint(group, " ", count[group])
		}
		leaks[i].Key, leaks[i].Mask = keys[l.text()], m.namer(l.Path)(l.Parts[0].Text)
	}
	return leaks
}

// group returns the part of a key that outlives a force push. Only bits of the value can then tell that it was
// replaced, and each bit halves the guesses of whoever reads the key. So a value that a provider generated gives
// sixteen, one that only looks random gives eight, and one that a person may have chosen is known by its place.
func (m *Masker) group(l Leak) string {
	value := l.text()
	digest := sha256.Sum256([]byte(l.Rule + " " + value))
	if _, password, ok := decodeBasic(value); ok && password != "" {
		value = password
	} else if plain, err := base64.StdEncoding.DecodeString(value); err == nil && utf8.Valid(plain) {
		value = string(plain)
	}
	switch {
	case l.Certainty == Certain && builtIn().byID[l.Rule] != nil:
		return fmt.Sprintf("%.2x", digest)
	case len(value) >= minLikely && looksRandom(value):
		return fmt.Sprintf("%.1x", digest)
	}
	// The line may hold other secrets too.
	line := maskPattern.ReplaceAllString(m.MaskFile(l.Path, l.firstLines), "")
	for _, part := range l.Parts {
		line = strings.ReplaceAll(line, part.Text, "")
	}
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(l.Path+" "+strings.Join(strings.Fields(line), ""))))
}
