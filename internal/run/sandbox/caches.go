package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// addCaches shows the packages that the user's tools have downloaded. It names only the parts that hold packages,
// since the folders around them hold credentials too.
func (v *view) addCaches() {
	if modules := v.goModuleCache(); v.show(modules) {
		v.goModules = modules
	}
	if repository := v.expand("~/.m2/repository"); v.show(repository) {
		v.maven = repository
	}
	if rustup := v.toolHome("RUSTUP_HOME", "~/.rustup"); v.show(filepath.Join(rustup, "toolchains")) {
		v.show(filepath.Join(rustup, "settings.toml"))
		v.rustup = rustup
	}
	gradle := v.toolHome("GRADLE_USER_HOME", "~/.gradle")
	if v.show(filepath.Join(gradle, "caches/modules-2")) {
		v.gradle = filepath.Join(gradle, "caches")
	}
	// The tools take their locks and unpack their archives beside these, in the sandbox's own home folder.
	v.linkCaches(gradle, ".gradle", "wrapper/dists/*/*/*[^k]", "wrapper/dists/*/*/*.ok") // all but the .lck
	v.linkCaches(v.cargoHome(), ".cargo", "registry/index/*", "registry/cache/*", "git/db/*")
	v.linkCaches(v.toolHome("COREPACK_HOME", "~/.cache/node/corepack"), ".cache/node/corepack", "v1", "lastKnownGood.json")
}

func (v *view) toolHome(variable, usual string) string {
	return v.expand(cmp.Or(os.Getenv(variable), usual))
}

func (v *view) cargoHome() string { return v.toolHome("CARGO_HOME", "~/.cargo") }

// linkCaches shows what matches the patterns in a tool's folder, which is at inHome in the sandbox's home folder.
func (v *view) linkCaches(folder, inHome string, patterns ...string) {
	for _, path := range glob(folder, patterns...) {
		if v.show(path) {
			v.caches = append(v.caches, mount{path, filepath.Join(inHome, strings.TrimPrefix(path, folder))})
		}
	}
}

// goModuleCache finds the cache as the go command does.
func (v *view) goModuleCache() string {
	config, _ := os.UserConfigDir() // without one, there are no saved settings
	saved, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	setting := func(name string) string {
		return cmp.Or(os.Getenv(name), lookup(strings.Split(string(saved), "\n"), name))
	}
	first, _, _ := strings.Cut(setting("GOPATH"), ":")
	return cmp.Or(setting("GOMODCACHE"), filepath.Join(cmp.Or(first, v.expand("~/go")), "pkg", "mod"))
}

// cargoSources returns the part of the user's Cargo settings that names mirrors and registries, without which Cargo
// would not find what it downloaded from them. Tokens, and addresses that hold a password, are left out.
func (v *view) cargoSources() string {
	var settings struct {
		Source map[string]struct {
			ReplaceWith string `toml:"replace-with,omitempty"`
			Registry    string `toml:"registry,omitempty"`
		} `toml:"source,omitempty"`
		Registries map[string]struct {
			Index string `toml:"index,omitempty"`
		} `toml:"registries,omitempty"`
	}
	text, err := os.ReadFile(filepath.Join(v.cargoHome(), "config.toml"))
	if err == nil {
		err = toml.Unmarshal(text, &settings)
	}
	if err == nil {
		text, err = toml.Marshal(settings)
	}
	if err != nil || strings.Contains(strings.ReplaceAll(string(text), "//git@", ""), "@") {
		return ""
	}
	return string(text)
}

// cacheVariables points each tool at the packages that the set-up downloaded, or else at the user's.
func (b *Box) cacheVariables() (env []string) {
	_, home, _ := b.inside()
	own := func(path string) bool { return b.setup != nil || exists(b.kept("home/"+path)) }
	switch {
	case own("go/pkg/mod"):
		env = append(env, "GOMODCACHE="+home+"/go/pkg/mod")
		if b.view.goModules != "" && !b.online() {
			env = append(env, "GOPROXY=file://"+b.view.goModules+"/cache/download,off")
		}
	case b.view.goModules != "":
		env = append(env, "GOMODCACHE="+b.view.goModules)
	}
	if !own(".local/lib") && b.view.home != "" {
		env = append(env, "PYTHONUSERBASE="+filepath.Join(b.view.home, ".local"))
	}
	if b.view.rustup != "" {
		env = append(env, "RUSTUP_HOME="+b.view.rustup)
	}
	if b.view.gradle != "" && !b.online() {
		env = append(env, "GRADLE_RO_DEP_CACHE="+b.view.gradle)
	}
	return env
}
