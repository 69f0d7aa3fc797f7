package download

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sotto/internal/modelhub/progress"
)

// The sums are from sha256sum and git hash-object.
const (
	content   = "hello world\n"
	sha256Sum = "a948904f2f0f479b8f8197694b30184b0d2ed1c1cd2a1ec0fb85d299a192a447"
	gitSum    = "3b18e512dba79e4c8300dd08aeb37f8e728b8dad"
)

func serve(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func cutShort(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "12")
	_, _ = io.WriteString(w, content[:5])
}

func fixed(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// fetch downloads file from a server that gives the answers in turn, and returns the range of each request.
func fetch(t *testing.T, dir string, file File, answers ...http.HandlerFunc) ([]string, error) {
	t.Helper()
	var mu sync.Mutex
	var ranges []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		ranges = append(ranges, r.Header.Get("Range"))
		if len(ranges) <= len(answers) {
			answers[len(ranges)-1](w, r)
		}
	}))
	file.URL = server.URL
	err := All(t.Context(), server.Client(), dir, []File{file}, progress.New(io.Discard, false))
	server.Close()
	return ranges, err
}

func TestDownloadEndsWithTheRightFile(t *testing.T) {
	type answers = []http.HandlerFunc
	tests := map[string]struct {
		sum, name, kept string
		answers         answers
		ranges          []string
	}{
		"fresh":              {sha256Sum, "", "", answers{serve}, []string{""}},
		"git's checksum":     {gitSum, "", "", answers{serve}, []string{""}},
		"already there":      {sha256Sum, "f", content, nil, nil},
		"there but outdated": {sha256Sum, "f", "HELLO WORLD\n", answers{serve}, []string{""}},
		"resumed":            {sha256Sum, "f.part", "hello", answers{serve}, []string{"bytes=5-"}},
		"all but renamed":    {sha256Sum, "f.part", content, nil, nil},
		"range ignored":      {sha256Sum, "f.part", "hello", answers{fixed(200, content)}, []string{"bytes=5-"}},
		"kept bytes wrong":   {sha256Sum, "f.part", "HELLO", answers{serve, serve}, []string{"bytes=5-", ""}},
		"connection lost":    {sha256Sum, "", "", answers{cutShort, serve}, []string{"", "bytes=5-"}},
		"server busy":        {sha256Sum, "", "", answers{fixed(503, ""), serve}, []string{"", ""}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if test.name != "" {
				if err := os.WriteFile(filepath.Join(dir, test.name), []byte(test.kept), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			ranges, err := fetch(t, dir, File{Name: "f", Size: 12, Sum: test.sum}, test.answers...)
			got, _ := os.ReadFile(filepath.Join(dir, "f"))
			if err != nil || string(got) != content || !slices.Equal(ranges, test.ranges) {
				t.Errorf("got %q by ranges %q (%v), want ranges %q", got, ranges, err, test.ranges)
			}
		})
	}
}

func TestFailedDownloadLeavesNoFile(t *testing.T) {
	tests := map[string]struct {
		size     int64
		answer   http.HandlerFunc
		want     error
		requests int
	}{
		"altered":   {12, fixed(200, "HELLO WORLD\n"), errChecksum, 1},
		"refused":   {12, fixed(403, ""), StatusError{403}, 1},
		"too large": {1 << 60, serve, ErrNoSpace, 0},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			ranges, err := fetch(t, dir, File{Name: "f", Size: test.size, Sum: sha256Sum}, test.answer)
			left, _ := os.ReadDir(dir)
			if !errors.Is(err, test.want) || len(ranges) != test.requests || len(left) != 0 {
				t.Errorf("got %v after %d requests, leaving %v; want %v after %d", err, len(ranges), left, test.want, test.requests)
			}
		})
	}
}

func TestNameCannotLeaveTheFolder(t *testing.T) {
	ranges, err := fetch(t, filepath.Join(t.TempDir(), "inner"), File{Name: "../f", Size: 12, Sum: sha256Sum}, serve)
	if err == nil || len(ranges) != 0 {
		t.Errorf("got %v after %d requests, want a refusal before any", err, len(ranges))
	}
}
