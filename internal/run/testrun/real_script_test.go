//go:build real && linux

package testrun

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sotto/internal/run/sandbox"
	"sotto/internal/testbed/expect"
)

// installed returns where a program on PATH really is.
func installed(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	expect.NoError(t, err)
	path, err = filepath.EvalSymlinks(path)
	expect.NoError(t, err)
	return path
}

const scriptProject = `
-- package.json --
{"scripts": {"test": "RUNNER", "own": "NODE_OPTIONS=--no-warnings RUNNER"}}
-- Makefile --
.PHONY: test
test:
	node_modules/.bin/RUNNER
-- test/a.test.js --
const assert = require("node:assert");
describe("Cart", () => {
  it("says \"it's\" > $(1)", () => {});
  it("never says \"it's\" > $(1)", () => { ASSERT });
  it("throws", () => { null.field });
  it.skip("later", () => {});
});
-- test/c.test.js --
it("passes", () => {});
`

func TestRealScriptRunners(t *testing.T) {
	t.Parallel()
	const (
		name          = `says "it's" > $(1)`
		passes, fails = "test/a.test.js::Cart::" + name, "test/a.test.js::Cart::never " + name
		throws, other = "test/a.test.js::Cart::throws", "test/c.test.js::passes"
	)
	for runner, c := range map[string]struct{ line, assertion, unloaded string }{
		"jest":   {"jest", "expect(1).toBe(2)", "test/b.test.js"},
		"vitest": {"vitest --globals", "expect(1).toBe(2)", "test/b.test.js"},
		"mocha":  {"mocha", "assert.equal(1, 2)", ""}, // One file that does not load ends the whole run.
	} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			var tree string
			archive := strings.NewReplacer("RUNNER", c.line, "ASSERT", c.assertion).Replace(scriptProject)
			b := project(t, archive, func(o *sandbox.Options) {
				tree = o.Tree
				expect.NoError(t, os.MkdirAll(tree+"/node_modules/.bin", 0o700))
				expect.NoError(t, os.Symlink(installed(t, runner), tree+"/node_modules/.bin/"+runner))
			})
			for _, line := range []string{"pnpm test", "make test", "npm run own", "yarn run own"} {
				got := check(t, b, line, Selection{}, passes+","+other, fails+","+throws, "test/a.test.js:4")
				expect.Equal(t, "errored", got.Errored, []string{throws})
			}
			for _, only := range []string{name, "Cart > " + name} {
				expect.Equal(t, "exit", check(t, b, "npm test", Selection{Name: only}, passes, "", "").Exit, 0)
			}
			inC := Selection{Files: []string{"test/c.test.js"}}
			expect.Equal(t, "exit", check(t, b, "yarn test", inC, other, "", "").Exit, 0)

			expect.NoError(t, os.WriteFile(tree+"/test/b.test.js", []byte(`require("@shop/absent/part");`), 0o600))
			got, err := Run(t.Context(), b, "npm test", Selection{Name: "passes"})
			expect.NoError(t, err)
			expectCauses(t, got, c.unloaded, "@shop/absent")
		})
	}
}

func TestRealRunnerThatIsNotInstalled(t *testing.T) {
	t.Parallel()
	b := project(t, "-- package.json --\n"+`{"scripts": {"test": "no-such-runner"}}`)
	expectCauses(t, check(t, b, "npm test", Selection{}, "", "", ""), "", "no-such-runner")
}
