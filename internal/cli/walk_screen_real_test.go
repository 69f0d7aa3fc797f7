//go:build real && linux

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/internal/testbed/gitrepo"
)

// A tmux is a terminal with a shell in it, on a server of the test's own.
type tmux struct {
	t      *testing.T
	sh     shell
	socket string
}

func newTmux(t *testing.T, sh shell, dir string) tmux {
	home, err := os.MkdirTemp("", "tmux") // A test's own folder may be too long a name for a socket.
	expect.NoError(t, err)
	term := tmux{t, sh.with("LANG=C.UTF-8", "PS1=$ "), filepath.Join(home, "socket")}
	t.Cleanup(func() {
		term.do("kill-server")
		expect.NoError(t, os.RemoveAll(home))
	})
	term.do("new-session", "-d", "-x", "80", "-y", "24", "-c", dir, "sh", "-i")
	return term
}

func (term tmux) do(args ...string) string {
	term.t.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", term.socket}, args...)...)
	cmd.Env = term.sh.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %s: %v\n%s", args, err, out)
	}
	return string(out)
}

func (term tmux) press(keys ...string) tmux {
	term.t.Helper()
	term.do(append([]string{"send-keys"}, keys...)...)
	return term
}

// shows waits until the terminal has each text. The limit only ends a test that hangs.
func (term tmux) shows(texts ...string) {
	term.t.Helper()
	deadline, shown := time.Now().Add(time.Minute), ""
	for _, text := range texts {
		for !strings.Contains(shown, text) {
			if time.Now().After(deadline) {
				term.t.Fatalf("%q is missing from:\n%s", text, shown)
			}
			time.Sleep(50 * time.Millisecond)
			shown = term.do("capture-pane", "-p", "-J")
		}
	}
	term.t.Log("\n" + shown)
}

func TestAWalkInATerminalEndsInAFix(t *testing.T) {
	t.Parallel()
	p, repo := projects()["python"], gitrepo.New(t)
	for path, text := range p.base {
		repo.Write(path, text)
	}
	repo.Commit("Start")
	repo.Git("switch", "--quiet", "--create", "feature")
	repo.Write(p.source, p.code)
	repo.Commit("Add double")
	repo.Write("report.py", "from m import double\n\nprint(\"合計\x1b[2J\", double(3))\nboom(\"major\")\n")
	term := newTmux(t, newShell(t, newScriptedModel(t, p.honest()...).URL), repo.Dir)
	const runWalk = `before=$(stty -g); sotto walk; code=$?; [ "$before" = "$(stty -g)" ] && echo "restored, exit $code"`

	term.press(runWalk, "Enter").shows("1/2", "2 +     return n * n", "Gives callers twice a number.", "1 finding")
	term.press("a", "Is this right?", "Enter").shows("m.py:2", "Multiply by two.", "f fix")
	term.press("f").shows("Queued for sotto fix at m.py:2")

	term.do("resize-window", "-x", "140", "-y", "40")
	term.press("]").shows("2/2", "┬", `合計\x1b[2J`, `▸  4 + boom("major")`, "Totals come out wrong")
	term.press("f").shows("Cannot fix: report.py has uncommitted work")
	term.press("d").shows("sotto learned", "no findings")
	term.do("resize-window", "-x", "20", "-y", "5")
	term.shows("too")
	term.do("resize-window", "-x", "140", "-y", "40")
	term.shows("┬")
	term.press("q").shows("restored, exit 0", "Multiply by two.", "m.py:2  fixed", "git merge sotto/fix-")
	branch := repo.Git("branch", "--list", "--format=%(refname)", "sotto/*")
	expect.Contains(t, repo.Git("show", branch+":m.py"), "n * 2")
	expect.Equal(t, "the work tree", repo.Git("status", "--short"), "?? report.py")

	t.Log("The dismissal lasts.")
	term.press("clear; "+runWalk, "Enter").shows("1/2", "no findings")
	term.press("C-c").shows("restored, exit 3")

	t.Log("Advice on a patch cannot be used, and is kept.")
	term.press("clear; git diff main > ~/change.patch; sotto walk ~/change.patch", "Enter")
	term.shows("Gives callers twice a number.")
	term.press("a", "Is this right?", "Enter").shows("Multiply by two.", "f fix")
	term.press("f").shows("a patch has no commit")
	term.press("q").shows("was not handed to sotto fix", "Multiply by two.")
}

func TestAWalkOfAPullRequestEndsInAFixToFetch(t *testing.T) {
	t.Parallel()
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	p, clone := projects()["python"], gitrepo.New(t)
	pr, model := p.open(t, bed), newScriptedModel(t, p.honest()...)
	sh := newShell(t, model.URL, bed.Env()...).with("SOTTO_CACHE_DIR=" + filepath.Join(t.TempDir(), "my cache"))
	term := newTmux(t, sh, clone.Dir)
	term.do("resize-window", "-x", "140", "-y", "40")

	model.SetDown(true)
	term.press("sotto walk --no-review "+pr.URL+`; echo "exit $?"`, "Enter").shows("Not explained", "Press r")
	model.SetDown(false)
	term.press("r").shows("Gives callers twice a number.")
	term.press("a", "Is this right?", "Enter").shows("Multiply by two.", "removed 1 citation", "f fix")
	term.press("f").shows("Queued for sotto fix at m.py:2")
	term.press("q").shows("exit 0", "m.py:2  fixed", "nothing was pushed")

	shown := term.do("capture-pane", "-p", "-J")
	fetch := regexp.MustCompile(`git fetch .* (sotto/fix-pr-\d+-\w+)`).FindStringSubmatch(shown)
	expect.Equal(t, "the branch on the forge", bed.Branch(fetch[1]), "")
	conversationOf(t, bed, pr).expect(t, 1, 0)
	sh.run(0, "walk", pr.URL, "--no-review") // A later fetch keeps the branch.
	term.press("clear; "+fetch[0]+` && git switch -qc fixed FETCH_HEAD; echo "fetched $?"`, "Enter").shows("fetched 0")
	expect.Contains(t, clone.Git("show", "HEAD:m.py"), "n * 2")
	expect.Equal(t, "the fix's parent", clone.Git("rev-parse", "HEAD^"), pr.Head())
	term.press("clear; sotto walk --no-review HEAD", "Enter").shows("m.py:2, from sotto", "Multiply by two.",
		"test_three without the fix")
}
