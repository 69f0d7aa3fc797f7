package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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
	path := append(searchPath(), home+"/.toolchains", home+"/.local/bin", home+"/go/bin", home+"/.cargo/bin")
	env := []string{
		"PATH=" + strings.Join(path, ":"),
		"HOME=" + home, "TMPDIR=" + temp, "LANG=C.UTF-8", "TERM=dumb", "NO_COLOR=1", "CI=true",
		"GOFLAGS=-buildvcs=false", "GOTOOLCHAIN=path", "RUSTUP_AUTO_INSTALL=0", "GRADLE_USER_HOME=" + home + "/.gradle",
		// Python's cache would miss an edit that keeps a file's size and falls within the same second.
		"PYTHONDONTWRITEBYTECODE=1", "PYTHONUNBUFFERED=1", "npm_config_update_notifier=false", "MAVEN_ARGS=--batch-mode",
		// Otherwise Maven, when offline, refuses what it once downloaded through a mirror.
		"MAVEN_OPTS=-Duser.home=" + home + " -Daether.enhancedLocalRepository.trackingFilename=_sotto.repositories",
	}
	if !b.online() {
		env = merge(env, []string{
			"GOPROXY=off", "PIP_NO_INDEX=1", "UV_OFFLINE=1", "npm_config_offline=true", "YARN_ENABLE_NETWORK=0",
			"COREPACK_ENABLE_NETWORK=0", "CARGO_NET_OFFLINE=true", "MAVEN_ARGS=--offline",
		})
	}
	if b.setup == nil { // Or `uv run` would try to build the project again.
		env = append(env, "UV_NO_SYNC=1")
	}
	env = merge(env, b.cacheVariables())
	for _, name := range []string{"JAVA_HOME", "PYENV_VERSION"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	env = merge(env, b.opts.Env)
	if b.setup != nil {
		env = merge(env, b.setup.Env)
	}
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
