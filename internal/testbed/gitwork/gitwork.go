// Package gitwork makes commits and pushes them, for the test beds. It keeps
// no work tree, so any file name works on any system, and it ignores the
// user's git settings.
package gitwork

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Deleted is the content that removes a file.
const Deleted = "\x00deleted\x00"

// A Repo is a bare repository, named by its folder.
type Repo string

// Init creates a repository whose default branch is main.
func Init(ctx context.Context, dir string) (Repo, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	_, err := Repo(dir).Git(ctx, "init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	return Repo(dir), err
}

// Git runs git in the repository and returns its output, without the last line end.
func (r Repo) Git(ctx context.Context, args ...string) (string, error) {
	return r.run(ctx, "", nil, args...)
}

// Commit writes files over those of parent, which is empty for a first commit,
// and returns the new commit.
func (r Repo) Commit(ctx context.Context, parent, message string, files map[string]string) (string, error) {
	var script strings.Builder
	fmt.Fprintf(&script, "commit refs/scratch\nmark :1\ncommitter Author <author@example.com> %d +0000\ndata %d\n%s\n",
		time.Now().Unix(), len(message), message)
	if parent != "" {
		fmt.Fprintf(&script, "from %s\n", parent)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path] == Deleted {
			fmt.Fprintf(&script, "D \"%s\"\n", quote(path))
		} else {
			fmt.Fprintf(&script, "M 100644 inline \"%s\"\ndata %d\n%s\n", quote(path), len(files[path]), files[path])
		}
	}
	script.WriteString("\nget-mark :1\n")
	return r.run(ctx, script.String(), nil, "fast-import", "--quiet", "--force")
}

// A Remote is a repository on a server.
type Remote struct {
	URL string
	// Authorization is the value of that header, and CAFile the server's
	// authority. Either may be empty.
	Authorization, CAFile string
}

// Basic returns the Authorization with which git presents a token.
func Basic(token string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte("git:"+token))
}

// Push sets a remote branch to a commit, by force.
func (r Repo) Push(ctx context.Context, to Remote, commit, branch string) error {
	_, err := r.run(ctx, "", to.env(), "push", "--quiet", to.URL, "+"+commit+":refs/heads/"+branch)
	return err
}

// Fetch gets a remote ref and returns its commit.
func (r Repo) Fetch(ctx context.Context, from Remote, ref string) (string, error) {
	if _, err := r.run(ctx, "", from.env(), "fetch", "--quiet", "--no-auto-gc", from.URL, ref); err != nil {
		return "", err
	}
	return r.Git(ctx, "rev-parse", "FETCH_HEAD")
}

func (to Remote) env() []string {
	env := []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0="}
	if to.Authorization != "" {
		env[2] += "Authorization: " + to.Authorization
	}
	if to.CAFile != "" {
		env = append(env, "GIT_SSL_CAINFO="+to.CAFile)
	}
	return env
}

// Environ returns this process's environment without git's own variables, and
// with git's settings files and prompts turned off.
func Environ() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	return append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=",
		"no_proxy=*")
}

func (r Repo) run(ctx context.Context, input string, env []string, args ...string) (string, error) {
	all := append([]string{"--git-dir", string(r)}, args...)
	cmd := exec.CommandContext(ctx, "git", all...) //nolint:gosec // The tests choose the arguments.
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	cmd.Env = append(Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
