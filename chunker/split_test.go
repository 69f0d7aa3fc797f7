package chunker_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"sotto/chunker"
	"sotto/models"
)

func TestText(t *testing.T) {
	tests := map[string]struct {
		hunks []models.Hunk
		want  string
	}{
		"numbers, gaps and sections": {
			[]models.Hunk{headed("func a() {", hunkAt(46, " \tx", "-\ty", "+\tz")), hunkAt(90, "+\tw")},
			textOf("@@ func a() {", "46   \tx", "- \ty", "47 + \tz", "...", "90 + \tw"),
		},
		"a function in view needs no section": {
			[]models.Hunk{headed("func a() {", hunkAt(7, " func b() {", "+\tz"))},
			textOf("7   func b() {", "8 + \tz"),
		},
		"nor does a change after one has ended": {
			[]models.Hunk{headed("func a() {", hunkAt(7, " }", "+// note"))},
			textOf("7   }", "8 + // note"),
		},
		"odd bytes": {
			[]models.Hunk{hunkAt(1, " \ufeffa\r", "+caf\xe9\r", "+# x\rrun()\x00")},
			textOf("1   a", "2 + caf\ufffd", "3 + # x␍run()␀"),
		},
		"to CRLF": {
			[]models.Hunk{hunkAt(1, "-a", "-b", "+a\r", "+b\r")},
			textOf("- a", "- b", "1 + a", "2 + b", `\ Line endings change from LF to CRLF.`),
		},
		"to LF": {
			[]models.Hunk{hunkAt(1, "-a\r", "+a", " b")},
			textOf("- a", "1 + a", "2   b", `\ Line endings change from CRLF to LF.`),
		},
		"BOM": {
			[]models.Hunk{hunkAt(1, "-a", "+\ufeffa")},
			textOf("- a", "1 + a", `\ A byte order mark is added.`),
		},
		"final newline": {
			[]models.Hunk{hunkAt(2, "-two", "+two", "+three")},
			textOf("- two", "2 + two", "3 + three", `\ The newline at the end of the file changes.`),
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			wantTexts(t, splitFile(t, edited("f", tt.hunks...), 1000, nil), tt.want)
		})
	}
}

func TestOverBudgetShrinksThenSplits(t *testing.T) {
	file := edited("f",
		hunkAt(10, " 0", " 1", " 2", "+A", "+B", " 5", " 6", " 7"),
		hunkAt(40, " 0", " 1", " 2", "+C", " 4", " 5", " 6"))
	// A line costs 7 and a gap 4.
	wantTexts(t, splitFile(t, file, 7*7+4, nil),
		textOf("12   2", "13 + A", "14 + B", "15   5", "...", "42   2", "43 + C", "44   4"))
	wantTexts(t, splitFile(t, file, 4*7, nil),
		textOf("12   2", "13 + A", "14 + B", "15   5"), textOf("42   2", "43 + C", "44   4"))
	wantTexts(t, splitFile(t, file, 7, nil), "13 + A\n", "14 + B\n", "43 + C\n")
}

func TestReplacementsStayTogether(t *testing.T) {
	// The block is indented anew, below thirty lines that replace nothing.
	lines := slices.Concat(series("- step(%d)", 100, 199), series("+ extra(%d)", 1, 30), series("+   step(%d)", 100, 199))
	chunks := splitFile(t, edited("f", hunkAt(1, lines...)), 300, nil)
	if len(chunks) < 10 {
		t.Fatalf("got only %d chunks", len(chunks))
	}
	for _, c := range chunks {
		text := c.Text()
		for _, step := range series("step(%d)", 100, 199) {
			if strings.Count(text, step) == 1 {
				t.Errorf("%s is parted from its replacement in\n%s", step, text)
			}
		}
	}
}

func TestNewFileIsCutBetweenDeclarations(t *testing.T) {
	file := edited("f", hunkAt(1, "+def a():", "+  one", "+", "+def b():", "+  two", "+  three"))
	wantTexts(t, splitFile(t, file, 55, nil),
		textOf("1 + def a():", "2 +   one", "3 + "), textOf("4 + def b():", "5 +   two", "6 +   three"))
}

func TestLongLines(t *testing.T) {
	long := strings.Repeat("é", 100_000)
	for sign, want := range map[string]bool{"+": true, "-": true, " ": false} {
		counter := &byteCounter{}
		chunks, err := chunker.Split(t.Context(), edited("f", hunkAt(1, sign+long, "+short")),
			chunker.Options{Budget: 3000, Counter: counter})
		if err != nil || len(chunks) != 1 {
			t.Fatalf("%q: got %d chunks, %v", sign, len(chunks), err)
		}
		c := chunks[0]
		if c.Shortened != want || c.Hunks[0].Lines[0].Text != long ||
			!strings.Contains(c.Text(), "é [rest of line not shown]\n") {
			t.Errorf("%q: Shortened is %v, and the text\n%s", sign, c.Shortened, c.Text())
		}
		if n := counter.counted.Load(); n > 5000 {
			t.Errorf("%q: counted %d bytes", sign, n)
		}
	}
	if c := splitFile(t, edited("f", hunkAt(1, "+"+long[:2800])), 3000, nil)[0]; c.Shortened {
		t.Error("a line that fits was shortened")
	}
}

func TestEachLineIsCountedAboutOnce(t *testing.T) {
	file := edited("f", hunkAt(1, slices.Concat(series("-\tbefore(%d)", 1, 5000), series("+\tafter(%d)", 1, 5000))...))
	counter := &byteCounter{}
	chunks, err := chunker.Split(t.Context(), file, chunker.Options{Budget: 4000, Counter: counter})
	shown := 0
	for _, c := range chunks {
		shown += len(c.Text())
	}
	if n := int(counter.counted.Load()); err != nil || n > shown*11/10 {
		t.Errorf("counted %d bytes to show %d: %v", n, shown, err)
	}
}

func TestSplitErrors(t *testing.T) {
	file := edited("f", hunkAt(1, "+some code"))
	for _, opts := range []chunker.Options{
		{Budget: 100}, {Counter: &byteCounter{}}, {Budget: 3, Counter: &byteCounter{}},
	} {
		if _, err := chunker.Split(t.Context(), file, opts); err == nil || !strings.Contains(err.Error(), "budget") {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := chunker.Split(ctx, file, chunker.Options{Budget: 100, Counter: &byteCounter{}}); !errors.Is(err,
		context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}

func TestHalve(t *testing.T) {
	c := splitFile(t, edited("f", hunkAt(1, " 1", "+2"), hunkAt(20, "-3", "-4", "+5", "+6")), 1000, nil)[0]
	a, b, ok := c.Halve()
	wantTexts(t, []chunker.Chunk{a, b}, textOf("1   1", "2 + 2"), textOf("- 3", "- 4", "20 + 5", "21 + 6"))
	if !ok || a.Part != 1 || b.Part != 2 || a.Parts != 2 || b.Parts != 2 {
		t.Errorf("got parts %d/%d and %d/%d, %v", a.Part, a.Parts, b.Part, b.Parts, ok)
	}
	first, second, _ := b.Halve()
	wantTexts(t, []chunker.Chunk{first, second}, textOf("- 3", "20 + 5"), textOf("- 4", "21 + 6"))

	bare, none, ok := a.Halve()
	if !ok || bare.Text() != "2 + 2\n" || len(none.Hunks) != 0 {
		t.Errorf("shedding context gave %q and %q, %v", bare.Text(), none.Text(), ok)
	}
	if _, _, ok := bare.Halve(); ok {
		t.Error("halved one bare line")
	}
}

func TestNarrowNamesTheFunctionThatItCutsOff(t *testing.T) {
	file := edited("f", hunkAt(10, " def f():", "  a", "  b", "+ c", "  d", "  e"))
	wantTexts(t, []chunker.Chunk{splitFile(t, file, 1000, nil)[0].Narrow(1)},
		textOf("@@ def f():", "12    b", "13 +  c", "14    d"))
}
