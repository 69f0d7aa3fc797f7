package patch_test

import (
	"reflect"
	"strings"
	"testing"

	"sotto/models"
)

// everyKind returns two trees that differ in every way that git can show.
func everyKind() (before, after tree) {
	before, after = tree{}, tree{}
	pair := func(path, old, content string) { before[path], after[path] = old, content }
	for _, name := range []string{
		"a/x.go", "b/a/x.go", "b/x.go", "with space.txt", "x b/y b/z", "tab\there", `say "hi"`, `back\slash`,
		"naïve é.txt", "latin\xe9", "latin\xe9\ttab", "ends in space ", "new\nline", "'q'", "this and that", "c:d",
	} {
		pair(name, "one\n\ntwo\n", "one\n\n2 \t\n")
		pair(name+".bin", "\x00\xff\xfe"+name, "\x00\xff\xfd"+name)
		after["empty/"+name] = ""
		moved := numbered(strings.ReplaceAll(name, "\n", ""), 3)
		before["from/"+name], after["to/"+name] = moved, moved
	}
	long := numbered("long", 40)
	pair("long.txt", long, strings.NewReplacer("line 3\n", "line three\n", "long has line 30\n", "").Replace(long)+
		"long has line 30\n")
	after["copy.txt"] = long + "more\n"
	before["old name"], after["nouveau é"] = numbered("moved", 20), numbered("moved", 21)
	pair("rewritten", numbered("first draft", 60), numbered("SECOND", 60))
	pair("headers.sql", "-- a/c\nx\n-- \n"+numbered("s", 9), "++ b/d\nx\n"+numbered("s", 10)+
		"diff --git a/e b/e\n@@ -1 +1 @@\n")
	pair("crlf", "a\r\n\r\nb\r\nc\n", "a\r\n\r\nB\r\nc\r\n")
	pair("latin1", "caf\xe9\n", "th\xe9\n")
	pair("no-newline", "a\nb", "a\nb\nc")
	pair("emptied", "a\n", "")
	pair("mode.bin", "\x00", executable+"\x00")
	pair("zz-mode.bin", executable+"\x00z", "\x00z")
	pair("becomes-link", "text\n", symlink+"there")
	pair("link", symlink+"here", symlink+"elsewhere")
	pair("module", submodule+strings.Repeat("1", 40)+"\n", submodule+strings.Repeat("2", 40)+"\n")
	before["gone"], after["new"] = "farewell\n", "hello\n"
	after["wide"] = strings.Repeat("x", 100_000) + "\n"
	return before, after
}

func TestGitSettings(t *testing.T) {
	before, after := everyKind()
	r := newRepo(t, before, after)
	for _, command := range []string{
		"diff", "-c diff.noprefix=true diff", "diff --src-prefix=i/ --dst-prefix=w/",
		"diff --src-prefix=old/ --dst-prefix=newer/",
		"diff --src-prefix=old: --dst-prefix=new:", "diff --src-prefix= --dst-prefix=b/", "-c core.quotepath=off diff",
		"-c core.quotepath=off diff --no-prefix --no-renames", "diff --color=always",
		"diff --color=always --color-moved=dimmed-zebra --ws-error-highlight=all",
		"-c color.diff.meta=normal -c color.diff.frag=normal diff --color",
		"diff -U0", "diff -U0 --inter-hunk-context=2", "diff -W", "-c diff.suppressBlankEmpty=true diff", "diff --binary",
		"diff --text",
		"diff --full-index", "diff -C -C", "diff -B", "diff -B -M -C", "diff --stat --summary -p", "diff --raw --numstat -p",
		"log -p", "log -p --color --stat --decorate", "log -p --oneline", "log -p --format=fuller", "log -p --format=raw",
		"log -p --format=",
		"log -p --parents --source --decorate", "diff --src-prefix=./ --dst-prefix=./",
		"format-patch --stdout", "format-patch --stdout --no-stat", "format-patch --stdout --no-signature -B",
		"format-patch --stdout --attach",
		"format-patch --stdout --base=v0 --cover-letter",
	} {
		t.Run(command, func(t *testing.T) { verify(t, r.git(command, "v0..v1"), before, after) })
	}
	verify(t, r.git("diff -R v0 v1"), after, before)
	verify(t, r.git("show v1"), before, after)
}

func TestEntriesWithoutLines(t *testing.T) {
	r := newRepo(t, tree{"gone": "a\n"}, tree{})
	if got := summary(mustParse(t, r.git("diff -D v0 v1"))); got != "deleted gone" {
		t.Errorf("-D: got %s", got)
	}
	const modes = "diff --git a/x b/x\nold mode 100644\nnew mode 100755\n"
	for text, binary := range map[string]bool{
		modes: false, modes + "index 1234567..89abcde\nBinary files a/x and b/x differ\n": true,
	} {
		want := []models.File{
			{Path: "x", Status: models.StatusModified, OldMode: "100644", NewMode: "100755", Binary: binary},
		}
		if got := mustParse(t, text).Files; !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestChangeOfTypeIsOneFile(t *testing.T) {
	r := newRepo(t, tree{"x": "a\nb\n"}, tree{"x": symlink + "y"})
	want := []models.File{{
		Path: "x", Status: models.StatusModified, OldMode: "100644", NewMode: "120000",
		Hunks: []models.Hunk{{Lines: []models.Line{
			{Kind: '-', Number: 1, Text: "a"}, {Kind: '-', Number: 1, Text: "b"}, {Kind: '+', Number: 1, Text: symlink + "y"},
		}}},
	}}
	if got := mustParse(t, r.git("diff v0 v1")).Files; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestSubmoduleSettings(t *testing.T) {
	at := func(digit string) string { return submodule + strings.Repeat(digit, 40) + "\n" }
	r := newRepo(t, tree{"a b": at("1"), "gone": at("2"), "text": "a\n"},
		tree{"a b": at("3"), "new": at("4"), "text": "b\n"})
	for _, form := range []string{"short", "log", "diff"} {
		change := mustParse(t, r.git("-c diff.submodule="+form, "diff v0 v1"))
		if got := summary(change); got != "modified a b, deleted gone, added new, modified text" {
			t.Fatalf("%s: got %s", form, got)
		}
		if f := change.Files[0]; f.NewMode != "160000" || !reflect.DeepEqual(f.Added(), []int{1}) {
			t.Errorf("%s: got %+v", form, f)
		}
	}
	const dirty = "Submodule m contains modified content\nSubmodule m 1234567..89abcde:\n  > diff --git a/x b/x\n"
	if change := mustParse(t, dirty); summary(change) != "modified m" || change.Files[0].ChangedLines() != 2 {
		t.Errorf("got %+v", change)
	}
}

func TestContentKeepsItsEscapesAndSection(t *testing.T) {
	body := "func run() {\n" + strings.Repeat("\tstep()\n", 5)
	before, after := tree{"x": body}, tree{"x": body + "\x1b[31mred\x1b[m\n"}
	change := verify(t, newRepo(t, before, after).git("diff v0 v1"), before, after)
	if got := change.Files[0].Hunks[0].Section; got != "func run() {" {
		t.Errorf("section %q", got)
	}
}

func TestAStrayNULHidesNoText(t *testing.T) {
	for text, binary := range map[string]bool{
		"--- x\n+++ x\n@@ -1 +1 @@\n-a\n+\x00\xff\n":                              false,
		"--- /dev/null\n+++ x\n@@ -0,0 +1 @@\n+run(the, usual, things) // \x00\n": false,
		"--- /dev/null\n+++ x\n@@ -0,0 +1,2 @@\n+\x89PNG\r\n+\x00\x00\n":          true,
	} {
		if f := mustParse(t, text).Files[0]; f.Binary != binary || (len(f.Hunks) == 0) != binary {
			t.Errorf("%q: got %+v", text, f)
		}
	}
}
