package git

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sotto/internal/testbed/gitrepo"
)

// script runs git commands, separated by semicolons, in a folder.
func script(g *gitrepo.Repo, dir, commands string) {
	for command := range strings.SplitSeq(commands, ";") {
		if args := strings.Fields(command); len(args) > 0 {
			g.Git(append([]string{"-C", dir}, args...)...)
		}
	}
}

func TestAForkIsComparedWithTheBranchThatItLeft(t *testing.T) {
	// The branch topic leaves new, which is one commit after old.
	const (
		origin   = "; update-ref refs/remotes/origin/"
		upstream = "; update-ref refs/remotes/upstream/"
	)
	mine, theirsToo := []string{"added mine [1]"}, []string{"added mine [1]", "added theirs [1]"}
	for name, c := range map[string]struct {
		setup, branch string
		files         []string
	}{
		"a stale fork":       {"branch main old" + origin + "main old" + upstream + "main new", "upstream/main", mine},
		"a stale upstream":   {origin + "main new" + upstream + "main old", "origin/main", mine},
		"a stale local main": {"branch main old" + origin + "main new", "origin/main", mine},
		"a renamed trunk":    {origin + "master old" + upstream + "main new", "upstream/main", mine},
		"a trunk called dev": {
			origin + "dev old; symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev" + upstream + "dev new",
			"upstream/dev", mine,
		},
		"a parent by another name": {
			"remote add origin .; remote add parent .; update-ref refs/remotes/parent/main new; " +
				"branch --track main parent/main" + origin + "main old",
			"parent/main", mine,
		},
		"a contributor's main": {origin + "main new; update-ref refs/remotes/alice/main HEAD", "origin/main", mine},
		"unpushed commits":     {"branch main new" + origin + "main old", "origin/main", theirsToo},
		"main itself":          {"branch -m main" + origin + "main new", "origin/main", mine},
		"a detached head":      {origin + "main new; switch -q --detach", "origin/main", mine},
	} {
		t.Run(name, func(t *testing.T) {
			g := gitrepo.New(t)
			g.Git("switch", "-qc", "topic")
			g.Git("tag", "old", g.Commit("Root"))
			g.Write("theirs", "1\n")
			g.Git("tag", "new", g.Commit("Theirs"))
			g.Write("mine", "1\n")
			g.Commit("Mine")
			script(g, g.Dir, c.setup)
			r := open(t, g.Dir)
			if got := must(r.DefaultBranch(t.Context()))(t); got != remotePrefix+c.branch {
				t.Errorf("compared with %s, want %s", got, c.branch)
			}
			wantFiles(t, must(r.Working(t.Context()))(t), c.files...)
		})
	}
}

func TestNoBaseIsAnErrorWhoseAdviceWorks(t *testing.T) {
	g, _, _, _ := forked(t)
	g.Git("switch", "-q", "main")
	url := "file://" + filepath.ToSlash(g.Dir)
	for name, c := range map[string]struct {
		setup string
		want  error
	}{
		"depth 1":        {"clone -q --depth=1 -b topic URL .", ErrNoDefaultBranch},
		"all at depth 1": {"clone -q --depth=1 --no-single-branch -b topic URL .", ErrShallow},
		"single branch":  {"clone -q --single-branch -b topic URL .", ErrNoDefaultBranch},
		"a job's checkout": {
			"init -q; remote add origin URL; fetch -q --depth=1 origin topic:refs/remotes/pull/1/merge; " +
				"switch -q --detach pull/1/merge",
			ErrNoDefaultBranch,
		},
		"a trunk called NAME": {"init -q; fetch -q URL main:NAME topic:topic; switch -q topic", ErrNoDefaultBranch},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			script(g, dir, strings.ReplaceAll(c.setup, "URL", url))
			_, err := open(t, dir).Working(t.Context())
			if !errors.Is(err, c.want) {
				t.Fatalf("got %v, want %v", err, c.want)
			}
			wantFiles(t, must(open(t, dir).Staged(t.Context()))(t))
			advice := regexp.MustCompile("`(.*?)`").FindStringSubmatch(err.Error())[1]
			follow := exec.CommandContext(t.Context(), "sh", "-c", advice)
			follow.Dir, follow.Env = dir, gitrepo.Env()
			if out, err := follow.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", advice, err, out)
			}
			wantFiles(t, must(open(t, dir).Working(t.Context()))(t), "added one [1]", "added two [1]")
		})
	}
}

func TestAnUnrelatedBranchHasNoBase(t *testing.T) {
	g, _, _, _ := forked(t)
	g.Git("switch", "-q", "--orphan", "pages")
	g.Write("index", "1\n")
	wantFiles(t, must(open(t, g.Dir).Working(t.Context()))(t), "added index [1]")
	g.Commit("Pages")
	if _, err := open(t, g.Dir).Working(t.Context()); !errors.Is(err, ErrUnrelated) {
		t.Errorf("got %v", err)
	}
}

func TestTheOnlyBranchIsItsOwnBase(t *testing.T) {
	g := gitrepo.New(t)
	g.Git("switch", "-qc", "odd")
	g.Commit("Root")
	r := open(t, g.Dir)
	wantFiles(t, must(r.Working(t.Context()))(t))
	g.Write("a", "1\n")
	g.Commit("More")
	if _, err := r.Working(t.Context()); !errors.Is(err, ErrNoDefaultBranch) {
		t.Errorf("committed work gave %v", err)
	}
	g.Write("b", "1\n")
	wantFiles(t, must(r.Working(t.Context()))(t), "added b [1]")
}
