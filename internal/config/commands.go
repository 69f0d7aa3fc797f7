package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

var envEntry = regexp.MustCompile(`^[A-Za-z_]\w*(=|$)`)

// Sandbox says how commands are run.
type Sandbox struct {
	Enabled   bool          `yaml:"enabled" help:"Let the server run commands, for /sotto fix and for evidence in reviews. It never does for a fork."`
	Mounts    []string      `yaml:"mounts" help:"Dependency caches that commands may read: PATH, or PATH:FOLDER to appear in the work tree."`
	Env       []string      `yaml:"env" help:"Variables for commands, as NAME=value. The code under review can read them."`
	Timeout   time.Duration `yaml:"timeout" help:"The longest that one command may take."`
	MemoryMB  int           `yaml:"memory_mb" help:"The most memory for one command."`
	OutputKB  int           `yaml:"output_kb" help:"The most output from one command."`
	DiskMB    int           `yaml:"disk_mb" help:"The most that a command may write in the work tree, its home folder and /tmp together."`
	Processes int           `yaml:"processes" help:"The most processes and threads that one command may have at once."`

	SetupNetwork bool     `yaml:"setup_network" help:"Let commands.setup use the network. It runs only on the target branch's code."`
	SetupEnv     []string `yaml:"setup_env" help:"Variables for commands.setup alone, such as a proxy or a registry: NAME=value, or NAME to pass on sotto's own."`
	SetupCacheMB int      `yaml:"setup_cache_mb" help:"The most megabytes of the results of commands.setup to keep."`
}

// Fix holds the limits of sotto fix.
type Fix struct {
	Protected   []string `yaml:"protected" help:"More paths that a fix may not touch. A repository can add its own."`
	Turns       int      `yaml:"turns" help:"The model's turns for one task, up to 15."`
	Attempts    int      `yaml:"attempts" help:"How often a task's checks may fail before it is rolled back."`
	Tasks       int      `yaml:"tasks" help:"The most comments that one run takes up."`
	FilePercent int      `yaml:"file_percent" help:"The most files that the fixes may change, new tests aside, as a percentage of the tasks' files."`
	FileLines   int      `yaml:"file_lines" help:"More changed lines than this in one file need a reason."`
}

func (s *Settings) checkSandboxAndFix(key string) error {
	switch {
	case s.Fix.Turns > 15:
		return errors.New("fix.turns: give a number from 1 to 15")
	case s.Fix.FilePercent < 100:
		return errors.New("fix.file_percent: give 100 or more")
	case min(s.Fix.Turns, s.Fix.Attempts, s.Fix.Tasks, s.Fix.FileLines, s.Sandbox.MemoryMB, s.Sandbox.OutputKB) < 1,
		min(s.Sandbox.DiskMB, s.Sandbox.Processes, s.Sandbox.SetupCacheMB) < 1, s.Sandbox.Timeout <= 0:
		return fmt.Errorf("%s: each limit must be above 0", key)
	case slices.ContainsFunc(s.Sandbox.Env, func(v string) bool { return strings.Index(v, "=") < 1 }):
		return errors.New("sandbox.env: write each as NAME=value")
	case slices.ContainsFunc(s.Sandbox.SetupEnv, func(v string) bool { return !envEntry.MatchString(v) }):
		return errors.New("sandbox.setup_env: write each as NAME=value, or as NAME")
	}
	return errors.Join(s.Commands.check(), checkPatterns("fix.protected", s.Fix.Protected))
}

// PrivatePaths lists sotto's data folders and the files that it was set up from, which no command may see.
func (s Settings) PrivatePaths() []string {
	paths := append([]string{s.DataDir, s.CacheDir, s.File, s.TLSKeyFile}, s.secretFiles...)
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}
