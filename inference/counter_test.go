package inference

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	loader "github.com/pkoukk/tiktoken-go-loader"
)

func TestCountingInPiecesChangesNothing(t *testing.T) {
	ranks, err := loader.NewOfflineLoader().LoadTiktokenBpe("cl100k_base.tiktoken")
	if err != nil {
		t.Fatal(err)
	}
	for text, rank := range ranks {
		if rank > 20_000 { // A smaller vocabulary loads faster.
			delete(ranks, text)
		}
	}
	parts := []string{
		"if", "Err", "it", "'s", "'", " ", "  ", "\t", "\n", "\r\n", "1", "2024", "(", ");", "_", "/", "é", "世界", "\xff", "`",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, pre := range []string{"qwen2", "llama-bpe", "gpt-4o", "tekken", "smollm", "default"} {
		s, known := vocabulary{Pre: pre}.split()
		encoder, err := newEncoder(ranks, s.pattern)
		if !known || err != nil {
			t.Fatal(pre, known, err)
		}
		c := newCounter(encoder, s.digits)
		for range 300 {
			text := ""
			for range random.IntN(20) {
				text += parts[random.IntN(len(parts))]
			}
			if got, want := c.count(text), len(encoder.EncodeOrdinary(text)); got != want {
				t.Fatalf("%s: %q counts as %d, want %d", pre, text, got, want)
			}
		}
	}
}

func TestNoPieceIsLongEnoughToBeSlow(t *testing.T) {
	c := newCounter(nil, 3)
	for _, unit := range []string{"a", " ", "=", "1", "世", "\x80"} {
		if end := c.pieceEnd(strings.Repeat(unit, 4096)); end > maxPiece+4 {
			t.Errorf("a run of %q gives a piece of %d bytes", unit, end)
		}
	}
}

func TestEstimator(t *testing.T) {
	e := NewEstimator()
	for text, want := range map[string]int{"": 0, "one two three four": 6, "12345678": 12, "<|endoftext|>": 10} {
		if got := e.Count(text); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func BenchmarkEstimator(b *testing.B) {
	lines := make([]string, 100_000)
	for i := range lines {
		lines[i] = fmt.Sprintf("%6d +\tif value%d, err := store.Load(ctx, %q); err != nil {\n", i, i,
			fmt.Sprintf("%x", i*7919))
	}
	for name, texts := range map[string][]string{"100000 lines": lines, "1 MB run": {strings.Repeat("=", 1<<20)}} {
		b.Run(name, func(b *testing.B) {
			cl100k()
			for b.Loop() {
				e := NewEstimator()
				for _, text := range texts {
					e.Count(text)
				}
			}
		})
	}
}
