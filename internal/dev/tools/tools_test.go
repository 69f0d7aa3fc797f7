//go:build unix

package tools

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"sotto/internal/modelhub/progress"
)

func newBox(t *testing.T) Folder {
	t.Helper()
	t.Setenv("PATH", t.TempDir())
	return Folder{Dir: t.TempDir(), Printer: progress.New(io.Discard, false)}
}

func TestMicromambaIsKeptOnlyIfItsChecksumIsRight(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if content, ok := map[string]string{"/good": "hello world\n", "/altered": "hello w0rld\n"}[r.URL.Path]; ok {
			_, _ = io.WriteString(w, content)
			return
		}
		http.NotFound(w, r)
	}))
	defer server.Close()
	const sum = "a948904f2f0f479b8f8197694b30184b0d2ed1c1cd2a1ec0fb85d299a192a447" // from sha256sum
	for asset, want := range map[string]bool{"good": true, "altered": false, "absent": false} {
		box := newBox(t)
		err := release{asset, sum}.install(t.Context(), server.URL, box.ownMicromamba())
		if (err == nil) != want || box.HasMicromamba() != want {
			t.Errorf("%s: got %v, installed %v; want installed %v", asset, err, box.HasMicromamba(), want)
		}
	}
}

func TestSetIsInstalledAgainWhenItsPinsChangeOrAnInstallFails(t *testing.T) {
	box := newBox(t)
	const fake = `#!/bin/sh
PATH=/bin:/usr/bin
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && touch "$2/bin/tool"
[ "$3" = tool=1 ] || { echo "nothing provides $3"; exit 1; }
`
	if err := os.WriteFile(os.Getenv("PATH")+"/micromamba", []byte(fake), 0o755); err != nil {
		t.Fatal(err)
	}
	first := Set{Name: "set", Packages: []string{"tool=1"}, Programs: []string{"tool"}}
	second := Set{Name: "set", Packages: []string{"tool=2"}, Programs: []string{"tool"}}
	if err := box.Install(t.Context(), first); err != nil || !box.Has(first) || box.Has(second) {
		t.Fatalf("after installing tool=1 (%v): has 1 %v, has 2 %v", err, box.Has(first), box.Has(second))
	}
	err := box.Install(t.Context(), second)
	if err == nil || !strings.Contains(err.Error(), "nothing provides tool=2") || box.Has(first) || box.Has(second) {
		t.Errorf("after failing to install tool=2 (%v): has 1 %v, has 2 %v", err, box.Has(first), box.Has(second))
	}
}
