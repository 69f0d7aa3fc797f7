package patch_test

import (
	"strings"
	"testing"
)

// The patches here are in the forms of GNU diff, svn and hg.
func TestPlainForms(t *testing.T) {
	const (
		now     = "\t2024-03-04 10:00:00.000000000 +0000\n"
		epoch   = "\t1969-12-31 19:00:00.000000000 -0500\n"
		edit    = "@@ -1 +1 @@\n-a\n+b\n"
		add     = "@@ -0,0 +1 @@\n+b\n"
		remove  = "@@ -1 +0,0 @@\n-a\n"
		rule    = "===================================================================\n"
		hgStamp = "\tMon Mar 04 10:00:00 2024 +0000\n"
	)
	for text, want := range map[string]string{
		"--- x.orig" + now + "+++ x" + now + edit:                                     "modified x",
		"--- ./src/x~" + now + "+++ ./src/x" + now + edit:                             "modified src/x",
		"--- x" + now + "+++ -" + now + edit:                                          "modified x",
		"--- a/x" + epoch + "+++ a/x" + epoch + edit:                                  "modified a/x",
		"--- old/x" + epoch + "+++ new/x" + now + add:                                 "added x",
		"--- old/x" + now + "+++ new/x" + epoch + remove:                              "deleted x",
		"--- /dev/null\n+++ b/x\n" + add:                                              "added x",
		"--- /dev/null\n+++ b/x\n" + add + "--- y\n+++ y\n" + edit:                    "added b/x, modified y",
		"--- o/x y   2024-03-04 10:00:00\n+++ n/x y   2024-03-04 10:00:00\n" + edit:   "modified x y",
		"diff --git a/one two b/three four\n--- a/one two\n+++ b/three four\n" + edit: "modified three four",

		"# HG changeset patch\n# User dev\nFix\n\ndiff -r 1a -r 2b x\n--- a/x" + hgStamp + "+++ b/x" + hgStamp + edit +
			"diff -r 1a -r 2b y\n--- /dev/null" + hgStamp + "+++ b/y" + hgStamp + add +
			"diff -r 1a -r 2b z\nBinary file z has changed\n": "modified x, added y, modified z",

		"Index: a/x\n" + rule + "--- a/x\t(revision 3)\n+++ a/x\t(working copy)\n" + edit +
			"Index: y\n" + rule + "--- y\t(nonexistent)\n+++ y\t(working copy)\n" + add +
			"Index: z\n" + rule + "Cannot display: file marked as a binary type.\nsvn:mime-type = image/png\n" +
			"Index: z\n" + rule + "--- z\t(revision 3)\n+++ z\t(working copy)\n\nProperty changes on: z\n____\nAdded: k\n## " +
			"-0,0 +1 ##\n+*\n": "modified a/x, added y, modified z",
	} {
		if got := summary(mustParse(t, text)); got != want {
			t.Errorf("got %q, want %q\n%s", got, want, text)
		}
		if got := summary(mustParse(t, strings.ReplaceAll(text, "\n", "\r\n"))); got != want {
			t.Errorf("with CRLF, got %q, want %q\n%s", got, want, text)
		}
	}
}

func TestNoFileThatDiffOnlyNamesIsLost(t *testing.T) {
	const edit = "diff -ru old/x new/x\n--- old/x\n+++ new/x\n@@ -1 +1 @@\n-a\n+b\n"
	for text, want := range map[string]string{
		"Only in new: a\n" + edit + "Only in old/sub: z\n":                     "added a, modified x, deleted sub/z",
		"Subject: Fix\n\nSee below.\nOnly in new: a\nOnly in new/: b\n" + edit: "added a, added b, modified x",
		"Subject: Fix\n\nOnly in short: a fix.\n\n" + edit:                     "modified x",
		"dev@box:~/new$ diff -ru old new\n" + edit + "dev@box:~$ \n":           "modified x",
		"What is new here: x\n\n" + edit + "\nIt was old: sorry.\n":            "modified x",
		"What is new here: x\n```\n" + edit + "```\nIt was old: sorry.\n":      "modified x",
		"Here it is:\n" + edit: "modified x",
		// hg compares no folders, so the word "a" in its next message names none.
		"diff -r 1a -r 2b x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n# HG changeset patch\nMend a bug\n": "modified x",
	} {
		if got := summary(mustParse(t, text)); got != want {
			t.Errorf("got %q, want %q\n%s", got, want, text)
		}
	}
	for _, line := range []string{
		"Common subdirectories: old/sub and new/sub", "Nur in new: a.", "Seulement dans new/sub\u00a0: a", "只在 new 存在：a",
		"new のみに存在: a",
		"Само в „new“: a", "I new amháin: a", "Yalnızca new'da: a", "Gemeinsame Unterverzeichnisse: old/sub und new/sub.",
		"What is new here: x",
	} {
		wantRefusal(t, line+"\n"+edit, "diff -ruN")
		wantRefusal(t, edit+line+"\n", "diff -ruN")
	}
}
