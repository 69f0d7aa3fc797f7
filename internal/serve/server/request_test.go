package server

import (
	"fmt"
	"strings"
	"testing"

	"sotto/chunker"
	"sotto/models"
)

func TestARequestIsLimitedInFiles(t *testing.T) {
	var files strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&files, `,{"filename": "%d.py", "additions": 1}`, i)
	}
	if change, _, err := parseRequest([]byte(`{"files": [` + files.String()[1:] + `]}`)); err != nil ||
		len(change.Files) != 100_000 {
		t.Errorf("at the limit: %d files, %v", len(change.Files), err)
	}
	for _, first := range []string{`{"filename": "a.py"}`, `null`, `7`} {
		if _, _, err := parseRequest([]byte(`{"files": [` + first + files.String() + `]}`)); err == nil ||
			!strings.Contains(err.Error(), "limit of 100000") {
			t.Errorf("with %s too: got %v", first, err)
		}
	}
}

func TestAFileWithoutAPatch(t *testing.T) {
	for entry, want := range map[string]models.Reason{
		`"filename": "a.sql", "status": "added", "sha": "5f1c"`:             models.ReasonNotInPatch,
		`"filename": "a.py", "status": "added", "sha": "` + emptyBlob + `"`: models.ReasonNoContent,
		`"filename": "a.pkl", "status": "modified", "sha": "5f1c"`:          models.ReasonBinary,
		`"filename": "a.py", "status": "removed", "deletions": 9`:           models.ReasonNotInPatch,
		`"filename": "a.py", "status": "removed", "deletions": 9000`:        models.ReasonNotInPatch,
		`"filename": "go.sum", "status": "removed", "deletions": 9`:         models.ReasonLockfile,
		`"filename": "a.png", "status": "removed", "sha": "5f1c"`:           models.ReasonDeleted,
	} {
		change, _, err := parseRequest([]byte(`{"files": [{` + entry + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := chunker.Skip(t.Context(), change.Files[0], chunker.Options{}); got != want {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}
