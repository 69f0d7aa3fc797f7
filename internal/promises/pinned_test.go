package promises

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

var update = flag.Bool("update", false, "add what is new to the lists in testdata/pinned")

func TestPinned(t *testing.T) {
	t.Parallel()
	source := loadProgram(t)
	for name, list := range map[string]func(*testing.T) []string{
		"go": source.exported, "json": source.jsonFields, "settings": source.settings, "words": source.words,
		"commands": commands, "metrics": metrics,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			now := list(t)
			if t.Failed() { // The list may be wrong, and must not be pinned.
				return
			}
			broken, unpinned, err := compare(filepath.Join("testdata", "pinned", name+".txt"), now, *update)
			expect.NoError(t, err)
			if len(broken) > 0 {
				t.Errorf("these were promised, and are gone or changed; bring them back:\n%s", strings.Join(broken, "\n"))
			}
			if len(unpinned) > 0 {
				t.Errorf("these are new; to promise them for good, run go test ./internal/promises -update:\n%s", strings.Join(unpinned, "\n"))
			}
		})
	}
}

// compare holds a list against its file. It adds to the file if asked to, unless a promise is broken.
func compare(path string, now []string, add bool) (broken, unpinned []string, err error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	pinned := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	now = slices.Compact(slices.Sorted(slices.Values(now)))
	broken, unpinned = without(pinned, now), without(now, pinned)
	if !add || len(broken) > 0 {
		return broken, unpinned, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, nil, err
	}
	return nil, nil, os.WriteFile(path, []byte(strings.Join(now, "\n")+"\n"), 0o644)
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(some, line) })
}

func TestAnUpdateOnlyAdds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list.txt")
	for _, step := range []struct {
		now                    string
		add                    bool
		broken, unpinned, file string
	}{
		{"b a a", true, "", "", "a\nb\n"},
		{"a b c", false, "", "c", "a\nb\n"},
		{"a c", true, "b", "c", "a\nb\n"},
		{"a b c", true, "", "", "a\nb\nc\n"},
	} {
		broken, unpinned, err := compare(path, strings.Fields(step.now), step.add)
		expect.NoError(t, err)
		expect.Equal(t, step.now, []string{strings.Join(broken, " "), strings.Join(unpinned, " "), string(read(t, path))},
			[]string{step.broken, step.unpinned, step.file})
	}
}
