package cli_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sotto/internal/cli"
	"sotto/internal/testbed/expect"
)

// A new process of sotto spends about 0.2 s on loading its tables of languages and tokens, which is ten times what
// a small review takes. So tests that need no signal, pipe or terminal run the program inside the test's process.

// enter gives this process a working directory and an environment, until leave is called.
// No other test may run meanwhile.
func enter(dir string, env []string) (leave func() error, err error) {
	oldEnv := os.Environ()
	oldDir, err := os.Getwd()
	leave = func() error { return errors.Join(os.Chdir(oldDir), setEnvironment(oldEnv)) }
	if err = errors.Join(err, os.Chdir(dir), setEnvironment(env), os.Setenv("PWD", dir)); err != nil {
		return nil, errors.Join(err, leave())
	}
	return leave, nil
}

func setEnvironment(env []string) (err error) {
	os.Clearenv()
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if name != "" { // Windows has entries such as "=C:=C:\".
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}

// newQuickShell returns a shell whose run method starts no process. Its test cannot be a parallel one.
func newQuickShell(t *testing.T, modelURL string, env ...string) shell {
	t.Setenv("SOTTO_MODEL_URL", modelURL) // This panics in a parallel test.
	s := newShell(t, modelURL, env...)
	s.inProcess = true
	return s
}

// runInProcess is like start followed by wait.
func (p *process) runInProcess(code int) *process {
	p.tb.Helper()
	leave, err := enter(p.Dir, p.Env)
	expect.NoError(p.tb, err)
	got := cli.Run(p.tb.Context(), p.Args[1:], os.Getenv, p.Stdout, p.Stderr)
	expect.NoError(p.tb, leave())
	return p.expectCode(got, code)
}

// serialT makes testscript run its scripts one at a time.
type serialT struct{ *testing.T }

func (serialT) Parallel() {}

func (serialT) Verbose() bool { return testing.Verbose() }

func (t serialT) Run(name string, f func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { f(serialT{t}) })
}
