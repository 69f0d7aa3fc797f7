package fakegithub

import (
	"net/http"
	"strings"
	"time"
)

// mergePull merges, squashes or rebases. Unlike GitHub, it can also move the base
// branch to the head, as a push of it would.
func (s *Server) mergePull(c *call) reply {
	var in struct {
		Method string `json:"merge_method"`
	}
	p := c.issue.pull
	if c.who.login != c.repo.admin || !c.decode(&in) {
		return notFound()
	}
	var err error // After the first error, git runs nothing more.
	git := func(args ...string) (out string) {
		if err == nil {
			out, err = c.repo.git.Git(c.Context(),
				append([]string{"-c", "user.name=GitHub", "-c", "user.email=noreply@example.com"}, args...)...)
		}
		return out
	}
	base := git("rev-parse", "refs/heads/"+p.baseBranch)
	treeWith := func(commit string) string { return git("merge-tree", "--write-tree", base, commit) }
	tip := p.head
	switch in.Method {
	case "", "merge":
		tip = git("commit-tree", "-p", base, "-p", p.head, "-m", "Merge pull request", treeWith(p.head))
	case "squash":
		tip = git("commit-tree", "-p", base, "-m", c.issue.title, treeWith(p.head))
	case "rebase":
		tip = base
		for commit := range strings.FieldsSeq(git("rev-list", "--reverse", "--no-merges", base+".."+p.head)) {
			tip = git("commit-tree", "-p", tip, "-m", "Rebased from "+commit, treeWith(commit))
		}
	}
	git("merge-base", "--is-ancestor", base, tip)
	git("update-ref", "refs/heads/"+p.baseBranch, tip)
	if err != nil {
		return failure(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	}
	c.issue.closed = true
	p.mergeCommit, p.mergedAt = tip, time.Now()
	s.changed(c.issue, c.who.login, "pull_request", "closed", nil)
	return ok(object{"merged": true, "sha": tip})
}

// Collect makes git forget the commits that no ref holds. The comments on them stay.
func (s *Server) Collect(fullName string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	repo := s.repo(fullName)
	_, err := repo.git.Git(s.t.Context(), "gc", "--quiet", "--prune=now")
	s.must(err)
	repo.collected = true
}
