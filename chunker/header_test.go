package chunker_test

import (
	"errors"
	"strings"
	"testing"

	"sotto/chunker"
)

func TestAHeaderThatCannotBeDecodedIsAnErrorAndNoSkip(t *testing.T) {
	const good, hunk = "diff --git a/ok b/ok\n--- a/ok\n+++ b/ok\n@@ -1 +1 @@\n-a\n+b\n", "@@ -1 +1 @@\n-a\n+b\n"
	for name, bad := range map[string]string{
		"no closing quote": "diff --git \"a/caf\\303 \"b/caf\\303\n--- \"a/caf\\303\n+++ \"b/caf\\303\n" + hunk,
		"unknown escape":   "diff --git \"a/caf\\9\" \"b/caf\\9\"\n--- \"a/caf\\9\"\n+++ \"b/caf\\9\"\n" + hunk,
		"no names":         "diff --git \nold mode 100644\nnew mode 100755\n",
	} {
		if change, err := chunker.Parse(strings.NewReader(good + bad + strings.ReplaceAll(good, "ok",
			"last"))); !errors.Is(err, chunker.ErrBadPatch) {
			t.Errorf("%s: got %+v, %v", name, change.Files, err)
		}
	}
}
