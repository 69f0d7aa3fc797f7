package patch_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain seeds rapid. The command line can still override both flags.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestSeriesGivesTheFinalFiles(t *testing.T) {
	dir := newRepo(t).dir
	rapid.Check(t, func(t *rapid.T) {
		trees := []tree{{"a": numbered("a", 25), "b/a": numbered("b", 12), "c c": numbered("c", 3)}}
		for range rapid.IntRange(2, 7).Draw(t, "commits") {
			next := maps.Clone(trees[len(trees)-1])
			for range rapid.IntRange(1, 3).Draw(t, "changes") {
				mutate(t, next)
			}
			trees = append(trees, next)
		}
		r := repo{t, dir}
		r.commit("Step", trees...)
		command := rapid.SampledFrom([]string{
			"log -p", "log -p --reverse", "log -p --oneline", "format-patch --stdout",
		}).Draw(t, "command")
		options := rapid.SampledFrom([]string{"", "-U0", "-U1 -C -C", "--no-renames", "-B -M"}).Draw(t, "options")
		if !slices.ContainsFunc(trees, func(x tree) bool { return !maps.Equal(x, trees[0]) }) {
			t.Skip("no commit changes anything")
		}
		verify(t, r.git(command, options, "v0..main"), trees[0], trees[len(trees)-1])
	})
}

// mutate makes one change to one file.
func mutate(t *rapid.T, files tree) {
	paths := rapid.SampledFrom([]string{"a", "b/a", "c c", "d"})
	path, other := paths.Draw(t, "path"), paths.Draw(t, "other")
	content, exists := files[path]
	_, taken := files[other]
	switch action := rapid.IntRange(0, 9).Draw(t, "action"); {
	case !exists:
		files[path] = numbered(path, rapid.IntRange(0, 12).Draw(t, "length"))
	case action == 9:
		delete(files, path)
	case action >= 6 && !taken:
		files[other] = content
		if action > 6 {
			delete(files, path)
		}
	case action == 5:
		files[path] = strings.TrimSuffix(content, "\n")
	default:
		lines := linesOf(content)
		from := rapid.IntRange(0, len(lines)).Draw(t, "from")
		to := rapid.IntRange(from, min(from+3, len(lines))).Draw(t, "to")
		added := rapid.SliceOfN(rapid.SampledFrom([]string{"", "x", "y\r", "-- a", "++ b", executable, symlink}), 0,
			3).Draw(t, "lines")
		files[path] = strings.Join(append(slices.Replace(lines, from, to, added...), ""), "\n")
	}
}

func TestSeriesOutcomes(t *testing.T) {
	x, y := numbered("x", 20), numbered("y", 20)
	for name, c := range map[string]struct {
		trees []tree
		want  string // ends in the added lines, where they are the point
	}{
		"add, delete":      {[]tree{{}, {"a": x}, {}}, ""},
		"delete, restore":  {[]tree{{"a": x}, {}, {"a": x}}, ""},
		"edit, revert":     {[]tree{{"a": x}, {"a": x + "z\n"}, {"a": x}}, ""},
		"rename, and back": {[]tree{{"a": x}, {"b": x}, {"a": x}}, ""},
		"delete, add":      {[]tree{{"a": x}, {}, {"a": y}}, "modified a"},
		"add, rename":      {[]tree{{}, {"a": x}, {"b": x}}, "added b"},
		"rename, delete":   {[]tree{{"a": x}, {"b": x}, {}}, "deleted a"},
		"edit, rename, edit": {
			[]tree{{"a": x}, {"a": x + "z\n"}, {"b": x + "z\n"}, {"b": "w\n" + x + "z\n"}},
			"renamed b [1 22]",
		},
		"rename, reuse name":  {[]tree{{"a": x}, {"b": x}, {"a": y, "b": x}}, "renamed b, added a"},
		"final newline alone": {[]tree{{"a": "p\nq"}, {"a": "p\nr"}, {"a": "p\nq\n"}}, "modified a [2]"},
		"empty, delete":       {[]tree{{"a": x}, {"a": ""}, {}}, "deleted a"},
		"binary twice":        {[]tree{{"a": "\x00"}, {"a": "\x001"}, {"a": "\x002"}}, "modified a"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, c.trees...)
			for _, command := range []string{"log -p", "log -p --reverse", "format-patch --stdout"} {
				change := verify(t, r.git(command, "v0..main"), c.trees[0], c.trees[len(c.trees)-1])
				got := summary(change)
				if strings.HasSuffix(c.want, "]") {
					got += fmt.Sprint(" ", change.Files[0].Added())
				}
				if got != c.want {
					t.Errorf("%s: got %q, want %q", command, got, c.want)
				}
			}
		})
	}
}

func TestJoinedDiffs(t *testing.T) {
	x := numbered("x", 20)
	r := newRepo(t, tree{"a": x}, tree{"a": x + "y\n"}, tree{"a": "w\n" + x + "y\n"}, tree{"a": "v\nw\n" + x + "y\n"})
	first, second, third := r.git("diff v0 v1"), r.git("diff v1 v2"), r.git("diff v2 v3")
	for _, text := range []string{first + second, second + first, first + "\ufeff" + second} {
		if got := mustParse(t, text).Files[0].Added(); !reflect.DeepEqual(got, []int{1, 22}) {
			t.Errorf("added %v", got)
		}
	}
	wantRefusal(t, first+first, "cannot be joined")
	wantRefusal(t, first+third, "cannot be joined")
	wantRefusal(t, strings.Repeat("--- a\n+++ a\n@@ -1 +1 @@\n-x\n+y\n", 2), "cannot be joined")
	r.commit("Step", tree{"a": "x\n"}, tree{"a": "\x00"}, tree{"a": "y\n"}, tree{"a": "z\n"})
	wantRefusal(t, r.git("log -p v0..main"), "cannot be joined")
}

func TestCopiesCannotMultiplyAPatchWithoutEnd(t *testing.T) {
	const header = "From 1111111111111111111111111111111111111111 Mon Sep 17 00:00:00 2001\nSubject: Step\n\n"
	var text strings.Builder
	text.WriteString(header + "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -0,0 +1,5000 @@\n" + strings.Repeat("+y\n",
		5000) + header)
	for i := range 1000 {
		fmt.Fprintf(&text, "diff --git a/x b/%[1]d\nsimilarity index 100%%\ncopy from x\ncopy to %[1]d\n", i)
	}
	wantRefusal(t, text.String(), "one diff of the whole range")
}
