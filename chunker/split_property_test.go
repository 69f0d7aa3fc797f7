package chunker_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"sotto/chunker"
	"sotto/models"
)

// A drawnChange is a file's diff with the new file that it leads to.
type drawnChange struct {
	file  models.File
	after []string
}

func drawChange(t *rapid.T) drawnChange {
	texts := rapid.SampledFrom([]string{
		"", "}", "func f() {", "\tx := 1", "\tx := 1\r", "\ufefftop", "top", "caf\xe9", "a\rb", "-- c", "...",
		strings.Repeat("wide ", 30), strings.Repeat("語", 300), strings.Repeat("x", 20_000),
	})
	var signed []string
	for range rapid.IntRange(1, 12).Draw(t, "runs") {
		sign := rapid.SampledFrom([]string{" ", "-", "+"}).Draw(t, "sign")
		for _, text := range rapid.SliceOfN(texts, 1, 25).Draw(t, "texts") {
			signed = append(signed, sign+text)
		}
	}
	lines, context := hunkAt(1, signed...).Lines, rapid.IntRange(0, 4).Draw(t, "context")
	d, open := drawnChange{file: edited("f.txt")}, false
	for i, l := range lines {
		if l.Kind != models.LineRemoved {
			d.after = append(d.after, l.Text)
		}
		near := slices.ContainsFunc(lines[max(0, i-context):min(len(lines), i+context+1)],
			func(l models.Line) bool { return l.Kind != models.LineContext })
		if near && !open {
			d.file.Hunks = append(d.file.Hunks, models.Hunk{Section: texts.Draw(t, "section")})
		}
		open = near
		if open {
			h := &d.file.Hunks[len(d.file.Hunks)-1]
			h.Lines = append(h.Lines, l)
		}
	}
	return d
}

func linesOfKind(kind models.LineKind, hunks []models.Hunk) []string {
	var texts []string
	for _, h := range hunks {
		for _, l := range h.Lines {
			if l.Kind == kind {
				texts = append(texts, l.Text)
			}
		}
	}
	return texts
}

// check fails unless the chunks hold each changed line once, in order, at the
// right number and within the budget.
func (d drawnChange) check(t *rapid.T, chunks []chunker.Chunk, budget int) {
	var hunks []models.Hunk
	for _, c := range chunks {
		text := c.Text()
		if len(text) > c.Tokens || c.Tokens > budget {
			t.Fatalf("%d bytes, %d tokens, budget %d", len(text), c.Tokens, budget)
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\ufeff") {
			t.Fatalf("unclean text %q", text)
		}
		for _, n := range c.Added() {
			if !strings.Contains("\n"+text, fmt.Sprintf("\n%d + ", n)) {
				t.Fatalf("line %d is not shown in %q", n, text)
			}
		}
		hunks = append(hunks, c.Hunks...)
	}
	for _, h := range hunks {
		d.checkNumbers(t, h)
	}
	if got, want := (models.File{Hunks: hunks}).Added(), d.file.Added(); !slices.Equal(got, want) {
		t.Fatalf("added %v, want %v", got, want)
	}
	if !slices.Equal(linesOfKind(models.LineRemoved, hunks), linesOfKind(models.LineRemoved, d.file.Hunks)) {
		t.Fatal("the removed lines differ")
	}
}

func (d drawnChange) checkNumbers(t *rapid.T, h models.Hunk) {
	number, added := h.Lines[0].Number, d.file.Added()
	for _, l := range h.Lines {
		if l.Number != number {
			t.Fatalf("line %d stands where %d should", l.Number, number)
		}
		if l.Kind == models.LineRemoved {
			continue
		}
		if l.Text != d.after[number-1] || slices.Contains(added, number) != (l.Kind == models.LineAdded) {
			t.Fatalf("line %d is wrong", number)
		}
		number++
	}
}

func TestNoLineIsLostOrOverBudget(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		d := drawChange(t)
		opts := chunker.Options{Budget: rapid.IntRange(50, 4000).Draw(t, "budget"), Counter: &byteCounter{}}
		if rapid.Bool().Draw(t, "source") {
			from := rapid.IntRange(1, 60).Draw(t, "function")
			opts.Source = mapSource{
				files:   map[string]string{"f.txt": textOf(d.after...)},
				extents: [][2]int{{from, from + 20}, {from + 21, from + 25}},
			}
		}
		chunks, err := chunker.Split(t.Context(), d.file, opts)
		if err != nil {
			t.Fatal(err)
		}
		d.check(t, chunks, opts.Budget)

		var halves, narrowed []chunker.Chunk
		context := rapid.IntRange(0, 3).Draw(t, "narrow")
		for i, c := range chunks {
			if c.Part != i+1 || c.Parts != len(chunks) {
				t.Fatalf("chunk %d is part %d of %d", i+1, c.Part, c.Parts)
			}
			narrowed = append(narrowed, c.Narrow(context))
			if a, b, ok := c.Halve(); ok {
				halves = append(halves, a, b)
			} else {
				halves = append(halves, c)
			}
		}
		d.check(t, halves, opts.Budget)
		d.check(t, narrowed, opts.Budget)
	})
}
