package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=[^\x00]*$`)

func checkEnv(env []string) error {
	for i, pair := range env {
		if !assignment.MatchString(pair) {
			return fmt.Errorf("entry %d of the sandbox's environment is not NAME=value", i+1) // it may be a secret
		}
	}
	return nil
}

// environment starts from nothing, and takes only the places of toolchains from sotto's own.
func (b *Box) environment() []string {
	_, home, temp := b.inside()
	env := []string{
		"PATH=" + strings.Join(append(searchPath(), home+"/.toolchains"), ":"),
		"HOME=" + home, "TMPDIR=" + temp, "LANG=C.UTF-8", "TERM=dumb", "NO_COLOR=1", "CI=true",
		"GOFLAGS=-buildvcs=false", "GOPROXY=off", "GOTOOLCHAIN=path",
		// Python's cache would miss an edit that keeps a file's size and falls within the same second.
		"PYTHONDONTWRITEBYTECODE=1", "PYTHONUNBUFFERED=1", "PIP_NO_INDEX=1", "UV_OFFLINE=1",
		"npm_config_offline=true", "npm_config_update_notifier=false",
		"MAVEN_ARGS=--offline --batch-mode", "MAVEN_OPTS=-Duser.home=" + home,
	}
	if b.view.goModules != "" {
		env = append(env, "GOMODCACHE="+b.view.goModules)
	}
	if b.view.home != "" {
		env = append(env, "PYTHONUSERBASE="+filepath.Join(b.view.home, ".local"))
	}
	for _, name := range []string{"JAVA_HOME", "PYENV_VERSION"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	env = merge(env, b.opts.Env)
	if b.view.goSeed != "" || lookup(env, "GOCACHE") == "" {
		env = merge(env, []string{"GOCACHE=" + cmp.Or(b.goCache(), home+"/.cache/go-build")})
	}
	return env
}

// goCache returns where a seeded cache is mounted. That is outside the home folder, where a command could plant a link.
func (b *Box) goCache() string {
	if b.view.goSeed == "" || b.opts.Unconfined {
		return ""
	}
	return "/sandbox/go-build"
}

func searchPath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

func lookup(env []string, name string) (value string) {
	for _, pair := range env {
		if rest, ok := strings.CutPrefix(pair, name+"="); ok {
			value = rest
		}
	}
	return value
}

// merge sets the variables in more, except that it adds to a variable that holds options.
func merge(env, more []string) []string {
	env = slices.Clone(env)
	for _, pair := range more {
		name, value, _ := strings.Cut(pair, "=")
		if slices.Contains([]string{"GOFLAGS", "PYTEST_ADDOPTS", "NODE_OPTIONS", "MAVEN_ARGS", "MAVEN_OPTS"}, name) {
			value = strings.TrimSpace(lookup(env, name) + " " + value)
		}
		env = slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		env = append(env, name+"="+value)
	}
	return env
}

// fillScratch fills the scratch folder, before any command has had the chance to change it.
func (b *Box) fillScratch() (err error) {
	for _, dir := range []string{"home/.m2", "home/.toolchains", "tmp", "etc", "go-build", "overlay"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(b.scratch, dir), 0o700))
	}
	_, home, _ := b.inside()
	repository := html.EscapeString(cmp.Or(b.view.maven, home+"/.m2/repository"))
	for name, text := range map[string]string{
		"empty":      "",
		"etc/hosts":  "127.0.0.1 localhost sandbox\n::1 localhost\n",
		"etc/passwd": fmt.Sprintf("sandbox:x:%d:%d::%s:/bin/sh\n", os.Getuid(), os.Getgid(), home),
		"etc/group":  fmt.Sprintf("sandbox:x:%d:\n", os.Getgid()),
		"home/.m2/settings.xml": "<settings><offline>true</offline><localRepository>" + repository +
			"</localRepository></settings>\n",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(b.scratch, name), []byte(text), 0o600))
	}
	// With GOTOOLCHAIN=path, Go looks for a newer toolchain by a name such as go1.26.2.
	const prefix, suffix = "toolchain@v0.0.1-", "." + runtime.GOOS + "-" + runtime.GOARCH
	for _, dir := range glob(b.view.goModules, "golang.org/"+prefix+"go*"+suffix) {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(dir), prefix), suffix)
		err = errors.Join(err, os.Symlink(filepath.Join(dir, "bin", "go"),
			filepath.Join(b.scratch, "home/.toolchains", name)))
	}
	if err != nil {
		return fmt.Errorf("fill the sandbox's scratch folder: %w", err)
	}
	return nil
}
