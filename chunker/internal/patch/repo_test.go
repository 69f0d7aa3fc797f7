package patch_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sotto/chunker/internal/patch"
	"sotto/models"
)

// tester is what testing and rapid have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A tree is the content of files, by path.
type tree map[string]string

// Content that starts with one of these makes an entry of another mode.
const (
	symlink    = "link to "
	executable = "#!"
	submodule  = "Subproject commit "
)

// A repo is a real git repository that ignores the user's settings. Its files
// are never checked out, so they can have any name on any system.
type repo struct {
	t   tester
	dir string
}

// newRepo commits each tree in turn, tagged v0, v1 and so on.
func newRepo(t *testing.T, trees ...tree) repo {
	t.Helper()
	r := repo{t, t.TempDir()}
	r.git("init", "-q", "--bare", "-b", "main")
	r.commit("Step", trees...)
	return r
}

func (r repo) run(stdin string, args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"--git-dir=.", "-c", "core.protectNTFS=false"}, args...)...)
	cmd.Dir, cmd.Stdin = r.dir, strings.NewReader(stdin)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+filepath.Join(r.dir, "none"), "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C",
		"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=Dev",
		"GIT_COMMITTER_EMAIL=dev@example.com")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %v: %v: %s", args, err, stderr.String())
	}
	return string(out)
}

// git runs a command, given as words with spaces between them.
func (r repo) git(words ...string) string {
	r.t.Helper()
	return r.run("", strings.Fields(strings.Join(words, " "))...)
}

// commit replaces the history with the trees. A commit's message is message
// with its number after the first word.
func (r repo) commit(message string, trees ...tree) {
	r.t.Helper()
	var b strings.Builder
	b.WriteString("reset refs/heads/main\n")
	for i, files := range trees {
		text := strings.Replace(message, "Step", fmt.Sprint("Step ", i), 1)
		fmt.Fprintf(&b, "commit refs/heads/main\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\ndata "+
			"%d\n%s\ndeleteall\n",
			i+1, 1700000000+i, len(text), text)
		for path, content := range files {
			b.WriteString(importFile(path, content))
		}
		fmt.Fprintf(&b, "reset refs/tags/v%d\nfrom :%d\n", i, i+1)
	}
	r.run(b.String(), "fast-import", "--quiet", "--force")
}

func importFile(path, content string) string {
	path = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
	mode := modeOf(content)
	if id, ok := strings.CutPrefix(content, submodule); ok {
		return fmt.Sprintf("M %s %s %s\n", mode, strings.TrimSpace(id), path)
	}
	return fmt.Sprintf("M %s inline %s\ndata %d\n%s\n", mode, path, len(content), content)
}

func modeOf(content string) string {
	for prefix, mode := range map[string]string{symlink: "120000", executable: "100755", submodule: "160000"} {
		if strings.HasPrefix(content, prefix) {
			return mode
		}
	}
	return "100644"
}

// numbered returns n lines that no other name's lines resemble.
func numbered(name string, n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, "%s has line %d\n", name, i)
	}
	return b.String()
}

func linesOf(content string) []string {
	if content == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(content, "\n"), "\n")
}

func mustParse(t tester, text string) models.Change {
	t.Helper()
	change, _, err := patch.Parse(text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return change
}

// verify checks that the files of a patch turn one tree into the other.
func verify(t tester, text string, before, after tree) models.Change {
	t.Helper()
	change := mustParse(t, text)
	want, listed := maps.Clone(before), map[string]bool{}
	for _, f := range change.Files {
		switch f.Status {
		case models.StatusDeleted:
			delete(want, f.Path)
		case models.StatusRenamed:
			delete(want, f.OldPath)
		}
	}
	for _, f := range change.Files {
		if problem := checkFile(f, before, after); problem != "" || listed[f.Path] {
			t.Fatalf("%q: %s (listed before: %t)\n%+v\n%s", f.Path, problem, listed[f.Path], f, text)
		}
		listed[f.Path] = true
		if f.Status != models.StatusDeleted {
			want[f.Path] = after[f.Path]
		}
	}
	if !maps.Equal(want, after) {
		t.Fatalf("some change is not listed: %+v\n%s", change.Files, text)
	}
	return change
}

func checkFile(f models.File, before, after tree) string {
	source := f.Path
	if f.OldPath != "" {
		source = f.OldPath
	}
	old, existed := before[source]
	content, exists := after[f.Path]
	if f.Status == models.StatusAdded {
		old = ""
	}
	switch {
	case !existed && f.Status != models.StatusAdded, exists == (f.Status == models.StatusDeleted):
		return "wrong status"
	case f.NewMode != "" && f.NewMode != modeOf(content), f.OldMode != "" && f.OldMode != modeOf(old):
		return "wrong mode"
	case f.Binary != strings.Contains(old+content, "\x00"):
		return "wrong about being binary"
	case f.Binary:
		return ""
	}
	return checkLines(f.Hunks, linesOf(old), linesOf(content))
}

// checkLines applies the hunks to the old lines, by their numbers alone.
func checkLines(hunks []models.Hunk, old, want []string) string {
	var got []string
	for _, h := range hunks {
		for len(got)+1 < h.Lines[0].Number && len(old) > 0 {
			got, old = append(got, old[0]), old[1:]
		}
		for _, l := range h.Lines {
			if l.Number != len(got)+1 || l.Kind != models.LineAdded && (len(old) == 0 || old[0] != l.Text) {
				return fmt.Sprintf("%+v is out of place", l)
			}
			if l.Kind != models.LineAdded {
				old = old[1:]
			}
			if l.Kind != models.LineRemoved {
				got = append(got, l.Text)
			}
		}
	}
	got = append(got, old...)
	if !slices.Equal(got, want) {
		return fmt.Sprintf("the hunks give %q, want %q", got, want)
	}
	return ""
}

// summary lists the status and path of each file.
func summary(change models.Change) string {
	var parts []string
	for _, f := range change.Files {
		parts = append(parts, fmt.Sprintf("%s %s", f.Status, f.Path))
	}
	return strings.Join(parts, ", ")
}

func wantRefusal(t *testing.T, text, cause string) {
	t.Helper()
	if change, _, err := patch.Parse(text); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %q and error %v, want one that says %q\n%s", summary(change), err, cause, text)
	}
}
