package chunker_test

import (
	"fmt"
	"slices"
	"testing"

	"sotto/chunker"
	"sotto/models"
)

// BenchmarkSplit measures the chunker's own work: its counter costs nothing.
func BenchmarkSplit(b *testing.B) {
	const line = "\tresult[%d] = compute(input, options)"
	edit := func(n int) []string {
		return slices.Concat(series(" "+line, n, n+3), series("-"+line, n, n), series("+"+line, n, n),
			series(" "+line, n, n+3))
	}
	hunks := func(lines int) (hunks []models.Hunk) {
		for n := 1; n < lines*2; n += 20 {
			hunks = append(hunks, hunkAt(n, edit(n)...))
		}
		return hunks
	}
	for _, lines := range []int{100_000, 1_000_000} {
		for name, files := range map[string]func() []models.File{
			"one hunk": func() []models.File {
				return []models.File{
					edited("f", hunkAt(1, append(series("-"+line, 1, lines/2), series("+\t"+line, 1, lines/2)...)...)),
				}
			},
			"one file":   func() []models.File { return []models.File{edited("f", hunks(lines)...)} },
			"many files": func() []models.File { return slices.Repeat([]models.File{edited("f", hunks(100)...)}, lines/100) },
		} {
			b.Run(fmt.Sprint(name, "/", lines), func(b *testing.B) { benchmarkFiles(b, files()) })
		}
	}
}

func benchmarkFiles(b *testing.B, files []models.File) {
	opts := chunker.Options{Budget: 16_000, Counter: &byteCounter{}}
	b.ReportAllocs()
	for b.Loop() {
		for _, f := range files {
			if reason, _ := chunker.Skip(b.Context(), f, opts); reason != "" {
				b.Fatal(reason)
			}
			if _, err := chunker.Split(b.Context(), f, opts); err != nil {
				b.Fatal(err)
			}
		}
	}
}
