package chunker_test

import (
	"strings"
	"testing"

	"sotto/chunker"
	"sotto/internal/testbed/fakekey"
)

func TestAnErrorQuotesNoPartOfASecret(t *testing.T) {
	t.Parallel()
	const start = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n"
	key := fakekey.Random(1, 93)
	for _, line := range []string{key, key[:20], `KEY = "` + key + `"`, "use " + key, "postgres://me:" + key + "@db"} {
		for _, patch := range []string{
			start + "@@ -1,2 +1,3 @@\n a\n" + line + "\n+b\n c\n",
			start + "@@ -1 +1 @@\n-a\n+b\n+" + line + "\n",
			start + "@@ -1,x +1 @@ " + line + "\n-a\n+b\n",
		} {
			_, err := chunker.Parse(strings.NewReader(patch))
			if err == nil {
				t.Fatalf("this was accepted:\n%s", patch)
			}
			fakekey.ExpectNoTrace(t, "the error", err.Error(), key)
		}
	}
}
