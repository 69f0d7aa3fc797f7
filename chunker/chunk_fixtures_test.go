package chunker_test

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"

	"sotto/chunker"
	"sotto/models"
)

// byteCounter makes a token of every byte, so that tests can work out budgets.
type byteCounter struct{ counted atomic.Int64 }

func (c *byteCounter) Count(text string) int {
	c.counted.Add(int64(len(text)))
	return len(text)
}

// mapSource is a repository that holds what a test says.
type mapSource struct {
	files, old map[string]string
	extents    [][2]int
	extentsErr error
}

func readFrom(files map[string]string, path string) ([]byte, error) {
	if text, ok := files[path]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func (s mapSource) ReadFile(_ context.Context, path string) ([]byte, error) {
	return readFrom(s.files, path)
}

func (s mapSource) ReadOldFile(_ context.Context, path string) ([]byte, error) {
	return readFrom(s.old, path)
}

func (s mapSource) Functions(context.Context, models.File) ([][2]int, error) {
	return s.extents, s.extentsErr
}

// hunkAt numbers signed lines, such as "+new", from a new-side line.
func hunkAt(number int, lines ...string) models.Hunk {
	var h models.Hunk
	for _, l := range lines {
		h.Lines = append(h.Lines, models.Line{Kind: models.LineKind(l[0]), Number: number, Text: l[1:]})
		if l[0] != '-' {
			number++
		}
	}
	return h
}

func headed(section string, h models.Hunk) models.Hunk {
	h.Section = section
	return h
}

func edited(path string, hunks ...models.Hunk) models.File {
	return models.File{Path: path, Status: models.StatusModified, Hunks: hunks}
}

// series formats each number from first to last.
func series(format string, first, last int) []string {
	var lines []string
	for n := first; n <= last; n++ {
		lines = append(lines, fmt.Sprintf(format, n))
	}
	return lines
}

func textOf(lines ...string) string { return strings.Join(lines, "\n") + "\n" }

func splitFile(t *testing.T, file models.File, budget int, src chunker.Source) []chunker.Chunk {
	t.Helper()
	chunks, err := chunker.Split(t.Context(), file, chunker.Options{Budget: budget, Counter: &byteCounter{}, Source: src})
	if err != nil {
		t.Fatal(err)
	}
	return chunks
}

func wantTexts(t *testing.T, chunks []chunker.Chunk, want ...string) {
	t.Helper()
	if len(chunks) != len(want) {
		t.Fatalf("got %d chunks, want %d: %v", len(chunks), len(want), chunks)
	}
	for i, c := range chunks {
		if got := c.Text(); got != want[i] {
			t.Errorf("chunk %d is\n%s\nwant\n%s", i+1, got, want[i])
		}
	}
}
