//go:build real

package syntax

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"sotto/internal/testbed/expect"
)

func TestAFileThatNeedsTooMuchMemoryIsRefused(t *testing.T) {
	p := NewParser("")
	p.timeout = time.Minute
	if _, err := p.Parse(t.Context(), "a.go", []byte(strings.Repeat("(", MaxBytes))); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	expect.Equal(t, "errors in the next file", len(mustParse(t, p, "a.go", "package a\n").Errors()), 0)
}

// Scanners are written by hand, in C, and broken text is where they go wrong.
func TestEveryGrammarSurvivesBrokenText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	marks := strings.Split(
		"\"|'|`|\"\"\"|${|#{|{|}|(|<|</|/*|//|\\|\n|\n  |\r|\x00|\xff|<<A\n|<<<A\n|r#\"|R\"(|$\"|@|?>|%w(",
		"|",
	)
	p := NewParser("")
	p.timeout = time.Minute
	for _, s := range samples() {
		for range 300 {
			source := s.source
			for range 1 + random.IntN(4) {
				at := random.IntN(len(source) + 1)
				source = source[:at] + strings.Repeat(marks[random.IntN(len(marks))], 1+random.IntN(3)) + source[at:]
			}
			source = source[:1+random.IntN(len(source))]
			tree, err := p.Parse(t.Context(), s.path, []byte(source))
			if err != nil {
				t.Fatalf("%q: %v", source, err)
			}
			expect.Equal(t, "an error is listed", len(tree.Errors()) > 0, tree.Root.HasError())
			for n := range tree.Root.All() {
				if n.StartLine() > n.EndLine() || n != tree.Root && !strings.Contains(n.Parent().Text(), n.Text()) {
					t.Fatalf("%s is out of place in %q", n, source)
				}
			}
		}
	}
}
