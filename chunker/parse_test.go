package chunker_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"sotto/chunker"
	"sotto/models"
)

// samplePatches returns the text of each patch in testdata, by its path.
func samplePatches(tb testing.TB) map[string]string {
	tb.Helper()
	paths, err := filepath.Glob("testdata/diffs/*.diff")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no sample patches: %v", err)
	}
	texts := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		texts[path] = string(data)
	}
	return texts
}

func TestParseSamples(t *testing.T) {
	type file struct {
		Path  string `json:"path"`
		Added []int  `json:"added"`
	}
	for path, text := range samplePatches(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			answer, err := os.ReadFile(strings.TrimSuffix(path, ".diff") + ".json")
			if err != nil {
				t.Fatal(err)
			}
			var want struct {
				Files []file `json:"files"`
			}
			if err := json.Unmarshal(answer, &want); err != nil {
				t.Fatal(err)
			}
			change, err := chunker.Parse(strings.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			var got []file
			for _, f := range change.Files {
				got = append(got, file{f.Path, f.Added()})
			}
			if !reflect.DeepEqual(got, want.Files) {
				t.Errorf("got %v, want %v", got, want.Files)
			}
		})
	}
}

func TestParseEncodings(t *testing.T) {
	const text = "--- café\r\n+++ café\r\n@@ -1,0 +2 @@\r\n+naïve\r\n"
	want := []models.File{{Path: "café", Status: models.StatusModified, Hunks: []models.Hunk{
		{Lines: []models.Line{{Kind: models.LineAdded, Number: 2, Text: "naïve"}}},
	}}}
	for name, enc := range map[string]encoding.Encoding{
		"UTF-8 with BOM": unicode.UTF8BOM,
		"UTF-16 LE":      unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":      unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		saved, err := enc.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := chunker.Parse(iotest.OneByteReader(strings.NewReader(saved)))
		if err != nil || !reflect.DeepEqual(got.Files, want) {
			t.Errorf("%s: got %+v, %v", name, got.Files, err)
		}
	}
}

func TestParseKeepsBytesThatAreNotUTF8(t *testing.T) {
	for _, bom := range []string{"", "\ufeff"} {
		got, err := chunker.Parse(strings.NewReader(bom + "--- a\n+++ a\n@@ -0,0 +1 @@\n+caf\xe9\n"))
		if err != nil || got.Files[0].Hunks[0].Lines[0].Text != "caf\xe9" {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestParseBlankInput(t *testing.T) {
	for _, text := range []string{"", "\n", " \t\r\n\r\n", "\ufeff", "\xff\xfe", "\xff\xfe\r\x00\n\x00"} {
		if got, err := chunker.Parse(strings.NewReader(text)); err != nil || len(got.Files) != 0 {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestParseBlamesOnlyTheInput(t *testing.T) {
	if _, err := chunker.Parse(strings.NewReader("Dear team\n")); !errors.Is(err, chunker.ErrBadPatch) {
		t.Errorf("prose: got %v", err)
	}
	_, err := chunker.Parse(iotest.ErrReader(io.ErrClosedPipe))
	if !errors.Is(err, io.ErrClosedPipe) || errors.Is(err, chunker.ErrBadPatch) {
		t.Errorf("failed read: got %v", err)
	}
}

// endlessPatch is a stream that never ends, and counts what is read from it.
type endlessPatch struct{ read int }

func (e *endlessPatch) Read(p []byte) (int, error) {
	clear(p)
	e.read += len(p)
	return len(p), nil
}

func TestParseStopsReadingAtTheLimit(t *testing.T) {
	var stream endlessPatch
	_, err := chunker.Parse(&stream)
	if !errors.Is(err, chunker.ErrBadPatch) || !strings.Contains(err.Error(), "100 MiB") ||
		stream.read != chunker.MaxPatchBytes+1 {
		t.Errorf("read %d bytes: %v", stream.read, err)
	}
}

func TestParseRefusesALargeFileUnread(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "large.diff"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	if err := f.Truncate(chunker.MaxPatchBytes + 1); err != nil {
		t.Fatal(err)
	}
	if _, err := chunker.Parse(f); !errors.Is(err, chunker.ErrBadPatch) {
		t.Errorf("got %v", err)
	}
	if at, err := f.Seek(0, io.SeekCurrent); err != nil || at != 0 {
		t.Errorf("read %d bytes: %v", at, err)
	}
}

func TestParseLimitsLinesAndFiles(t *testing.T) {
	lines := func(n int) string {
		return fmt.Sprintf("--- /dev/null\n+++ b/a\n@@ -0,0 +1,%d @@\n", n-3) + strings.Repeat("+\n", n-3)
	}
	each := func(format string, n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	const binary = "Binary files a/%[1]d and b/%[1]d differ\n"
	if got, err := chunker.Parse(strings.NewReader(lines(5_000_000))); err != nil ||
		got.Files[0].ChangedLines() != 4_999_997 {
		t.Errorf("at the limit on lines: %v", err)
	}
	if got, err := chunker.Parse(strings.NewReader(each(binary, 100_000))); err != nil || len(got.Files) != 100_000 {
		t.Errorf("at the limit on files: %v", err)
	}
	for _, c := range [][2]string{
		{lines(5_000_001), "5000000 lines"},
		{strings.Repeat("\r", 5_000_001), "5000000 lines"},
		{each(binary, 100_001), "more files than the limit of 100000"},
		{each("Only in new: %d\n", 100_001), "more files than the limit of 100000"},
	} {
		if _, err := chunker.Parse(strings.NewReader(c[0])); !errors.Is(err, chunker.ErrBadPatch) ||
			!strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.30q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samplePatches(f) {
		f.Add(text[:min(len(text), 2000)])
	}
	f.Add("--- a\n+++ a\n@@ -1,2 +1,2 @@\n-x\n+y\n z\n--- a\n+++ a\n@@ -1,2 +1,2 @@\n y\n-z\n+w\n")
	f.Add("commit 1234567\nDate: x\n\n    s\n\nSubmodule m 1234..5678:\ncommit 2345678\n\ndiff --git a/k b/m\nrename " +
		"from k\nrename to m\n")
	f.Add("Only in o: x\nBinary files o/y and n/y differ\nIndex: z\n=====\nCannot display: it\n")
	f.Fuzz(func(t *testing.T, text string) {
		change, err := chunker.Parse(strings.NewReader(text))
		if err != nil && !errors.Is(err, chunker.ErrBadPatch) {
			t.Fatalf("not a bad patch: %v", err)
		}
		seen := map[string]bool{}
		for _, file := range change.Files {
			moved := file.Status == models.StatusRenamed || file.Status == models.StatusCopied
			if file.Path == "" || file.Status == "" || seen[file.Path] || moved != (file.OldPath != "") ||
				!parsedHunksAreSound(file.Hunks) {
				t.Fatalf("unsound file: %+v", file)
			}
			seen[file.Path] = true
		}
	})
}

func parsedHunksAreSound(hunks []models.Hunk) bool {
	next := 1
	for _, h := range hunks {
		if len(h.Lines) == 0 || h.Lines[0].Number < next {
			return false
		}
		next = h.Lines[0].Number
		for _, l := range h.Lines {
			if l.Number != next || !strings.ContainsRune(" +-", rune(l.Kind)) || strings.Contains(l.Text, "\n") {
				return false
			}
			if l.Kind != models.LineRemoved {
				next++
			}
		}
	}
	return true
}

// BenchmarkParse reads patches of ten-line hunks: in many files, and in a
// series that changes one file again and again.
func BenchmarkParse(b *testing.B) {
	const context = " \tif err := step(ctx, input); err != nil {\n"
	hunk := strings.Repeat(context, 3) + "-\told := call(a)\n-\tuse(old)\n+\tuse(call(a, b))\n" +
		strings.Repeat(context, 3)
	for _, shape := range []string{"files", "series"} {
		for _, lines := range []int{100_000, 1_000_000} {
			var text strings.Builder
			for i := range lines / 100 {
				name, base := fmt.Sprintf("pkg/file%d.go", i), 1
				if shape == "series" {
					name, base = "pkg/file.go", 1+i*200
				}
				fmt.Fprintf(&text, "diff --git a/%[1]s b/%[1]s\nindex %07[2]x..%07[3]x 100644\n--- a/%[1]s\n+++ b/%[1]s\n",
					name, i+1, i+2)
				for h := range 10 {
					fmt.Fprintf(&text, "@@ -%d,8 +%d,7 @@ func run() {\n%s", base+h*20, base+h*19, hunk)
				}
			}
			b.Run(fmt.Sprintf("%s/%d", shape, lines), func(b *testing.B) {
				b.ReportAllocs()
				b.SetBytes(int64(text.Len()))
				for b.Loop() {
					if _, err := chunker.Parse(strings.NewReader(text.String())); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
