package server

import (
	"fmt"
	"strings"
	"testing"
)

func TestARequestIsLimitedInFiles(t *testing.T) {
	var files strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&files, `,{"filename": "%d.py", "additions": 1}`, i)
	}
	if change, _, err := parseRequest([]byte(`{"files": [` + files.String()[1:] + `]}`)); err != nil || len(change.Files) != 100_000 {
		t.Errorf("at the limit: %d files, %v", len(change.Files), err)
	}
	for _, first := range []string{`{"filename": "a.py"}`, `null`, `7`} {
		if _, _, err := parseRequest([]byte(`{"files": [` + first + files.String() + `]}`)); err == nil || !strings.Contains(err.Error(), "limit of 100000") {
			t.Errorf("with %s too: got %v", first, err)
		}
	}
}
