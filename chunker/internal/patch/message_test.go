package patch_test

import (
	"strings"
	"testing"
)

func TestMessages(t *testing.T) {
	const subject = "Step 1 fixes the naïve total, with a subject so long that a mail has to fold it over lines"
	const body = "- one\n+ two\n\n---\n\ndiff --git a/ghost b/ghost\n--- a/ghost\n+++ b/ghost\n@@ -1 +1 " +
		"@@\n-a\n+b\n\ncommit 1234567\nSubject: no\n\nThe end."
	before, after := tree{"x": "a\n"}, tree{"x": "b\n"}
	r := newRepo(t)
	r.commit(strings.Replace(subject, " 1", "", 1)+"\n\n"+body+"\n", before, after)
	r.run("--- a/note\n+++ b/note\n", "notes", "add", "-F", "-", "v1")
	for _, command := range []string{
		"show", "show --stat -p --color", "format-patch -1 --stdout", "format-patch -1 --stdout --notes -v2 --rfc",
		"format-patch -1 --stdout --inline",
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			change := verify(t, strings.ReplaceAll(r.git(command, "v1"), "\n", ending), before, after)
			if change.Title != subject || change.Description != body {
				t.Errorf("%s: got %q and %q", command, change.Title, change.Description)
			}
		}
	}
}

func TestMessagesOfASeries(t *testing.T) {
	trees := []tree{{"x": "a\n"}, {"x": "b\n"}, {"x": "c\n"}}
	r := newRepo(t)
	r.commit("Step\n\nWhy.\n", trees...)
	for _, command := range []string{
		"log -p", "log -p --reverse", "format-patch --stdout", "format-patch --stdout --cover-letter --interdiff=v1",
	} {
		change := verify(t, r.git(command, "v0..v2"), trees[0], trees[2])
		if change.Title != "Step 1" || change.Description != "Why.\n\nStep 2\n\nWhy." {
			t.Errorf("%s: got %q and %q", command, change.Title, change.Description)
		}
	}
	filled := strings.NewReplacer("*** SUBJECT HERE ***", "The whole", "*** BLURB HERE ***", "In short.")
	change := mustParse(t, filled.Replace(r.git("format-patch --stdout --cover-letter v0..v2")))
	if change.Title != "The whole" || !strings.HasPrefix(change.Description, "In short.\n\nStep 1\n") {
		t.Errorf("got %q and %q", change.Title, change.Description)
	}
}

func TestSavedMail(t *testing.T) {
	before, after := tree{"x": "a\n"}, tree{"x": "b\n"}
	diff := newRepo(t, before, after).git("diff v0 v1")
	change := verify(t, "From: dev@example.com\nSubject: [PATCH] Fix\nTo: list@example.com\n\nWhy.\n\n"+diff,
		before, after)
	if change.Title != "Fix" || change.Description != "Why." {
		t.Errorf("got %q and %q", change.Title, change.Description)
	}
}

func TestEmptyCommit(t *testing.T) {
	r := newRepo(t, tree{"x": "a\n"}, tree{"x": "a\n"})
	for _, command := range []string{"show v1", "format-patch --stdout --always -1 v1"} {
		if change := mustParse(t, r.git(command)); len(change.Files) != 0 || change.Title != "Step 1" {
			t.Errorf("%s: got %+v", command, change)
		}
	}
}
