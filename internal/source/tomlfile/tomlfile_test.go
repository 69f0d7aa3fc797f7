package tomlfile_test

import (
	"strconv"
	"strings"
	"testing"

	"sotto/internal/source/tomlfile"
	"sotto/internal/testbed/expect"
)

func TestOnlyKeysThatAreDecodedTogetherCount(t *testing.T) {
	for pattern, want := range map[string]bool{
		"k# = 1\n":                true,
		"[t#]\n":                  true,
		"[[a#]]\n":                true,
		"[[a]]\n[t#]\n":           true,
		"[[a]]\nk# = 1\n[a.t#]\n": false,
	} {
		var text strings.Builder
		for i := range tomlfile.MaxKeys + 1 {
			text.WriteString(strings.ReplaceAll(pattern, "#", strconv.Itoa(i)))
		}
		expect.Equal(t, pattern, tomlfile.TooLarge([]byte(text.String())), want)
	}
}
