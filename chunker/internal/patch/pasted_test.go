package patch_test

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"sotto/chunker/internal/patch"
)

func eachLine(pattern, replacement string) func(string) string {
	re := regexp.MustCompile("(?m)" + pattern)
	return func(s string) string { return re.ReplaceAllString(strings.TrimSuffix(s, "\n"), replacement) + "\n" }
}

// ordinary returns a repository with a change that has blank context, also at its very end.
func ordinary(t *testing.T) (r repo, before, after tree) {
	t.Helper()
	long := numbered("long", 30)
	before = tree{"a b": "x", "image": "\x00", "long": long, "old": numbered("m", 9), "z": "one\n\n\ttwo\n\n\n"}
	after = tree{
		"a b": "y", "empty": "", "image": "\x001", "long": "top\n" + long + "```\n", "new": numbered("m", 10),
		"z": "one\n\n\t2\n\n\n",
	}
	return newRepo(t, before, after), before, after
}

func TestSavedAndPasted(t *testing.T) {
	r, before, after := ordinary(t)
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	strip, quote, indent := eachLine(`[ \t]+$`, ""), eachLine(`^`, "> "), eachLine(`^`, "    ")
	for name, alter := range map[string]func(string) string{
		"CRLF":             crlf,
		"CR CR LF":         func(s string) string { return crlf(crlf(s)) },
		"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"stripped":         strip,
		"stripped CRLF":    func(s string) string { return crlf(strip(s)) },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"blank lines":      func(s string) string { return "\n\n" + eachLine(`^(diff|@@) `, "\n$0")(s) + "\n \n" },
		"prompts":          func(s string) string { return "dev@box:~/app$ git diff\n" + s + "dev@box:~/app$ " },
		"PowerShell":       func(s string) string { return crlf("PS C:\\app> git diff\n" + s + "PS C:\\app> ") },
		"pager":            func(s string) string { return "\x1b[?1h\x1b=\r" + crlf(s) + "\r\x1b[K\x1b[?1l\x1b>" },
		"fence": func(s string) string {
			return "Only in short: this\n- a point\n```diff\n" + s + "```\n- another\n"
		},
		"changes coloured": eachLine(`^[-+][^-+\n].*`, "\x1b[32m$0\x1b[0m"),
		"indented":         indent,
		"one space":        eachLine(`^`, " "),
		"tab":              eachLine(`^`, "\t"),
		"indented, bare":   func(s string) string { return strip(indent(s)) },
		"quoted":           func(s string) string { return "You wrote:\n" + strip(quote(s)) + "\nThanks\n" },
		"quoted twice":     func(s string) string { return crlf(quote(quote(s))) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, command := range []string{
				"diff v0 v1", "diff --color v0 v1", "show --stat -p v1", "format-patch --stdout -1 v1",
			} {
				text := r.git(command)
				got, want := verify(t, alter(text), before, after), mustParse(t, text)
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%s: got %+v, want %+v", command, got, want)
				}
			}
		})
	}
}

func TestCRLFContentInACRLFPatch(t *testing.T) {
	before, after := tree{"x": "a\r\n\r\nb\n"}, tree{"x": "a\r\n\r\nb\r\n"}
	text := newRepo(t, before, after).git("diff v0 v1")
	verify(t, strings.ReplaceAll(text, "\n", "\r\n"), before, after)
}

func TestPaddedLinesKeepTheirNames(t *testing.T) {
	r, _, _ := ordinary(t)
	got := summary(mustParse(t, eachLine(`$`, "  ")(r.git("diff v0 v1"))))
	if want := "modified a b, added empty, modified image, modified long, renamed new, modified z"; got != want {
		t.Errorf("got %s", got)
	}
}

// A plain diff that is cut between two hunks or files looks whole. Any other
// cut at the end of a line must be refused, and in a mail so must those.
func TestCutOff(t *testing.T) {
	r, _, _ := ordinary(t)
	between := regexp.MustCompile(`^(diff --git|@@ -28|\\ No)`)
	for _, command := range []string{"diff v0 v1", "format-patch --stdout --no-signature -1 v1"} {
		text := r.git(command)
		for i := 1; i < len(text)-1; i++ {
			if text[i-1] != '\n' || command == "diff v0 v1" && between.MatchString(text[i:]) {
				continue
			}
			wantRefusal(t, text[:i], "cut off")
		}
	}
}

func TestCutInsideAHeaderLine(t *testing.T) {
	r, _, _ := ordinary(t)
	text := r.git("diff v0 v1")
	header := regexp.MustCompile(`(?m)^(diff|---|\+\+\+|@@|rename|similarity|Binary|new file) .*`)
	for _, at := range header.FindAllStringIndex(text, -1) {
		for end := at[0] + 1; end < at[1]; end++ {
			if change, _, err := patch.Parse(text[:end]); err == nil {
				t.Errorf("cut after %q: got %s", text[at[0]:end], summary(change))
			}
		}
	}
}

func TestUnreadableForms(t *testing.T) {
	r, _, _ := ordinary(t)
	text := r.git("diff v0 v1")
	from := func(start string) string {
		_, rest, _ := strings.Cut(text, start)
		return start + rest
	}
	merge := strings.TrimSpace(r.git("commit-tree -m Merge -p v0 -p v1 v1^{tree}"))
	for _, c := range []struct{ text, cause string }{
		{r.git("diff --word-diff v0 v1"), "word diff"},
		{r.git("diff --word-diff=porcelain v0 v1 -- z"), "word diff"},
		{r.git("diff --color-words v0 v1"), "--color-words"},
		{r.git("diff --stat v0 v1"), "--stat alone"},
		{r.git("show --stat v1"), "--stat alone"},
		{r.git("show --name-only v1"), "no patch"},
		{r.git("diff --raw v0 v1"), "no patch"},
		{r.git("log main"), "git log -p"},
		{r.git("log -p --graph main"), "--graph"},
		{r.git("show", merge), "merge commit"},
		{text + "diff --cc x\nindex 1,2..3\n--- a/x\n+++ b/x\n@@@ -1 -1 +1 @@@\n- a\n -b\n++c\n", "combined diff"},
		{"<!DOCTYPE html>\n<pre>\n" + text + "</pre>\n", "HTML"},
		{"Subject: Fix\nContent-Transfer-Encoding: quoted-printable\n\n" + text, "git am"},
		{strings.Replace(text, " long has line 2\n", " long has\nline 2\n", 1), "wrapped"},
		{strings.Replace(text, " long has line 2\n", " long has\n line 2\n", 1), "wrapped"},
		{strings.Replace(text, "+```\n", "+```\n+by hand\n", 1), "outside any hunk"},
		{strings.ReplaceAll(text, "\n", "\n\n"), "damaged"},
		{strings.ReplaceAll(text, " ", "\u00a0"), "no-break spaces"},
		{strings.ReplaceAll(text, "\n ", "\n\u00a0"), "no-break spaces"},
		{strings.Replace(text, "new file", "new\u00a0file", 1), "no-break spaces"},
		{strings.TrimSpace(text), "lost blank lines"},
		{from("@@"), "follows no file header"},
		{from("similarity"), "missing or altered"},
		{from("+y"), "outside any hunk"},
		{"--- a\n+++ a\n@@ -5 +5 @@\n-a\n+b\n@@ -1 +1 @@\n-a\n+b\n", "out of order"},
		{"--- a\n+++ a\n@@ -1 +1,99999999999 @@\n-a\n+b\n", "damaged"},
		{"\n\npackage main\n", "line 3: \"package main\" is no patch"},
	} {
		wantRefusal(t, c.text, c.cause)
	}
}
