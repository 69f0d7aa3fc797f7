package forgebed

import "strings"

// Branch returns the commit of a branch on the forge, or "" if there is none.
func (b *Bed) Branch(name string) string {
	b.t.Helper()
	commit, err := b.work.Fetch(b.t.Context(), b.remote(ownerLogin), "refs/heads/"+name)
	if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
		return ""
	}
	b.must(err)
	return commit
}

// PushTo has the owner add a commit to a branch that exists, and returns it. For
// the branch of a PR use its Push, which keeps its Head up to date.
func (b *Bed) PushTo(branch string, files map[string]string) string {
	b.t.Helper()
	parent := b.Branch(branch)
	if parent == "" {
		b.t.Fatalf("%s test bed: there is no branch %s", b.Kind, branch)
	}
	commit := b.push(ownerLogin, branch, parent, "Change some files", files)
	if branch == "main" {
		b.main = commit
	}
	return commit
}

// CreateBranch has the owner make a branch at a commit that was pushed before.
func (b *Bed) CreateBranch(name, commit string) {
	b.t.Helper()
	b.must(b.work.Push(b.t.Context(), b.remote(ownerLogin), commit, name))
	b.host.awaitBranch(ownerLogin, name)
}
