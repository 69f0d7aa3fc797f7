package promises

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

var update = flag.Bool("update", false, "bring the lists in testdata/pinned up to date, unless a promise is broken")

// A surface is one kind of thing that users rely on, such as the flags.
type surface struct {
	// list returns a line for each such thing that the program has now.
	list func(*testing.T) []string
	// terms returns the words in which docs would name a line.
	terms func(line string) []string
}

func TestPinned(t *testing.T) {
	t.Parallel()
	source := loadProgram(t)
	docs := userDocs(t) + source.exampleCode(t)
	notes := upgradeNotes(string(read(t, filepath.Join(root, "CHANGELOG.md"))))
	for name, s := range map[string]surface{
		"go": {source.exported, goTerms}, "json": {source.jsonFields, jsonTerms},
		"settings": {source.settings, settingTerms}, "words": {source.words, wordTerms},
		"commands": {commands, commandTerms}, "metrics": {metrics, metricTerms},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			now := s.list(t)
			if t.Failed() { // The list may be wrong, and must not be pinned.
				return
			}
			path := filepath.Join("testdata", "pinned", name+".txt")
			pinned := strings.FieldsFunc(string(read(t, path)), func(r rune) bool { return r == '\n' || r == '\r' })
			broken, unpinned, next := s.compare(pinned, now, docs, notes)
			for _, line := range broken {
				if terms := s.terms(line); isStored(line) || len(terms) == 0 {
					t.Errorf("%s: this is gone or changed, and must come back", line)
				} else {
					t.Errorf("%s: this is gone or changed; bring it back, or name `%s` in an entry of CHANGELOG.md "+
						"that has an \"Upgrade:\" step", line, terms[len(terms)-1])
				}
			}
			if *update && len(broken) == 0 {
				expect.NoError(t, os.WriteFile(path, []byte(strings.Join(next, "\n")+"\n"), 0o644))
			} else if len(unpinned) > 0 {
				t.Errorf("the docs show these; to promise them, run go test ./internal/promises -update:\n%s",
					strings.Join(unpinned, "\n"))
			}
		})
	}
}

// compare returns the pinned lines that are gone with no upgrade step, the lines that the docs show and that are
// not yet pinned, and the list as an update would leave it.
func (s surface) compare(pinned, now []string, docs, notes code) (broken, unpinned, next []string) {
	now = slices.Compact(slices.Sorted(slices.Values(now)))
	present := map[string]bool{} // Each line's terms, and each start of them.
	for _, line := range now {
		terms := s.terms(line)
		for i := range terms {
			present[strings.Join(terms[:i+1], "\n")] = true
		}
		shown := !isStored(line) && !slices.ContainsFunc(terms, func(term string) bool { return !docs.has(term) })
		switch {
		case slices.Contains(pinned, line), isStored(line):
			next = append(next, line)
		case shown, strings.HasPrefix(line, "exit code"):
			next, unpinned = append(next, line), append(unpinned, line)
		}
	}
	for _, line := range without(pinned, now) {
		// The changelog may name the thing itself or, if that is gone too, what it was part of.
		terms, released := s.terms(line), false
		for i, term := range terms {
			released = released || notes.names(term) && (i == len(terms)-1 || !present[strings.Join(terms[:i+1], "\n")])
		}
		if !released || isStored(line) {
			broken = append(broken, line)
		}
	}
	return broken, unpinned, next
}

// isStored reports whether a line is a field of stored data, which must keep opening whatever the docs say.
func isStored(line string) bool { return strings.HasPrefix(line, "stored-") }

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(some, line) })
}

func TestWhatIsPromised(t *testing.T) {
	const step = "\n## Unreleased\n\n- `other` is new.\n- `NAME` is gone.\n  **Upgrade:** do without.\n"
	docs := codeIn("The `file` has a `path` and a `size`, but hidden and `hidden_too` are other words.")
	naming := func(name string) string { return strings.Replace(step, "NAME", name, 1) }
	for name, c := range map[string]struct{ pinned, now, changelog, broken, unpinned, next string }{
		"new and shown":       {now: "r.file.size", unpinned: "r.file.size", next: "r.file.size"},
		"new and not shown":   {now: "r.file.hidden r.hidden.size"},
		"no longer shown":     {pinned: "r.hidden", now: "r.hidden", next: "r.hidden"},
		"gone":                {pinned: "r.file.path", broken: "r.file.path"},
		"gone with a step":    {pinned: "r.file.path", changelog: naming("path")},
		"gone with no step":   {pinned: "r.other", changelog: naming("path"), broken: "r.other"},
		"only mentioned":      {pinned: "r.diff", changelog: naming("git diff A B"), broken: "r.diff"},
		"an earlier release":  {pinned: "r.path", changelog: "\n## Next\n" + naming("path"), broken: "r.path"},
		"gone with its owner": {pinned: "r.file.path", changelog: naming("file")},
		"its owner stays": {
			pinned: "r.file.path", now: "r.file.hidden", changelog: naming("file"), broken: "r.file.path",
		},
		"stored and new":  {now: "stored-r.size", next: "stored-r.size"},
		"stored and gone": {pinned: "stored-r.path", changelog: naming("path"), broken: "stored-r.path"},
	} {
		s, notes := surface{terms: jsonTerms}, upgradeNotes(c.changelog)
		broken, unpinned, next := s.compare(strings.Fields(c.pinned), strings.Fields(c.now), docs, notes)
		expect.Equal(t, name, []string{strings.Join(broken, " "), strings.Join(unpinned, " "), strings.Join(next, " ")},
			[]string{c.broken, c.unpinned, c.next})
	}
}
