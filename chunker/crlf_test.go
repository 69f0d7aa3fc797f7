package chunker_test

import (
	"fmt"
	"strings"
	"testing"

	"sotto/chunker"
	"sotto/internal/testbed/expect"
)

func TestCRLFHeadersKeepTheirPathsAndStatuses(t *testing.T) {
	const patch = "diff --git a/new b/new\nnew file mode 100644\n--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+a\n" +
		"diff --git a/gone b/gone\ndeleted file mode 100644\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-b\n" +
		"diff --git a/from b/to\nsimilarity index 50%\nrename from from\nrename to to\n--- a/from\n+++ b/to\n@@ -1 +1,2 " +
		"@@\n c\n+d\n"
	for _, ending := range []string{"\n", "\r\n"} {
		change, err := chunker.Parse(strings.NewReader(strings.ReplaceAll(patch, "\n", ending)))
		expect.NoError(t, err)
		var got []string
		for _, f := range change.Files {
			got = append(got, fmt.Sprintf("%s %s %v", f.Status, f.Path, f.Added()))
		}
		expect.Equal(t, fmt.Sprintf("files with %q", ending), got,
			[]string{"added new [1]", "deleted gone []", "renamed to [2]"})
	}
}
