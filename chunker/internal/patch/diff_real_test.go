//go:build real

package patch_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// diffRunner writes two trees as the folders old and new, and returns a function
// that runs a command beside them.
func diffRunner(t *testing.T, before, after tree) func(command string) string {
	t.Helper()
	dir := t.TempDir()
	for top, files := range map[string]tree{"old": before, "new": after} {
		for path, content := range files {
			path = filepath.Join(dir, top, path)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700),
				os.WriteFile(path, []byte(content), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return func(command string) string {
		words := strings.Fields(command)
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "LC_ALL=C", "TZ=EST5")
		out, err := cmd.Output()
		if cmd.ProcessState.ExitCode() != 1 {
			t.Fatalf("%s: %v", command, err)
		}
		return string(out)
	}
}

func TestRealDiff(t *testing.T) {
	long := numbered("long", 30)
	before := tree{
		"a/x": long, "this and that.bin": "\x00", "é \"q\"": "a\r\n\nb", "sub/gone": "a\n", "sql": "-- c\n" + long,
	}
	after := tree{
		"a/x": "top\n" + long + "end\n", "this and that.bin": "\x001", "é \"q\"": "a\r\n\nc", "sub/new": "b\n",
		"sql": "++ d\n" + long + "e\n",
	}
	run := diffRunner(t, before, after)
	for _, command := range []string{
		"diff -ruN old new", "diff -ruNp ./old/ ./new/", "diff -rN -U0 old new", "diff -ruNa old new",
		"diff -ruN --color=always --suppress-blank-empty old new",
	} {
		t.Run(command, func(t *testing.T) { verify(t, run(command), before, after) })
	}
	for command, want := range map[string]string{
		"diff -ru old new": "modified a/x, modified sql, deleted sub/gone, added sub/new, " +
			`modified this and that.bin, modified é "q"`,
		"diff -u old/a/x new/a/x":             "modified a/x",
		"git diff --no-index old/sql new/a/x": "modified new/a/x",
	} {
		if got := summary(mustParse(t, run(command))); got != want {
			t.Errorf("%s: got %s", command, got)
		}
	}
	for command, cause := range map[string]string{
		"diff -rc old new":         "context diff",
		"diff -r old new":          "normal format",
		"diff -u old new":          "did not look inside",
		"diff -rq old new":         "but not how",
		"diff -ru old/sub new/sub": "diff -ruN",
		"diff -y old/sql new/sql":  "line 1",
	} {
		wantRefusal(t, run(command), cause)
	}
}
