//go:build real && linux

package testrun

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sotto/internal/run/sandbox"
	"sotto/internal/testbed/expect"
)

func project(t *testing.T, archive string) *sandbox.Box {
	t.Helper()
	tree := t.TempDir()
	expect.NoError(t, txtar.Write(txtar.Parse([]byte(archive)), tree))
	out, err := exec.Command("go", "env", "GOCACHE").Output()
	expect.NoError(t, err)
	cache := strings.TrimSpace(string(out))
	env := []string{"GOCACHE=" + cache, "CGO_ENABLED=" + os.Getenv("CGO_ENABLED")}
	b, err := sandbox.New(t.Context(), sandbox.Options{Tree: tree, Mounts: []string{cache}, Env: env})
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, b.Close()) })
	return b
}

func TestRealGo(t *testing.T) {
	b := project(t, `
-- go.mod --
module m
go 1.22
-- Makefile --
test:
	go test ./...
-- a/a_test.go --
package a
import "testing"
func TestAdd(t *testing.T) { t.Run("one two", func(*testing.T) { print("no newline") }) }
func TestAddMore(t *testing.T) { t.Parallel(); t.Error("wrong sum") }
func TestLater(t *testing.T) { t.Skip() }
-- b/b_test.go --
package b
import ("os"; "testing")
func TestAdd(t *testing.T) {}
func TestQuits(t *testing.T) { os.Exit(1) }
-- c/c_test.go --
package c
var _ = missing
`)
	const passed = "m/a::TestAdd,m/a::TestAdd/one_two"
	for _, line := range []string{"make test", "go test -json ./..."} {
		got := check(t, b, line, Selection{}, passed+",m/b::TestAdd", "m/a::TestAddMore,m/b::TestQuits,m/c", "wrong sum")
		expect.Equal(t, "the build's error", strings.Contains(got.Details["m/c"], "undefined: missing"), true)
	}
	inA := []string{"a/a.go"}
	check(t, b, "make test", Selection{Files: inA}, passed, "m/a::TestAddMore", "wrong sum")
	expect.Equal(t, "exit", check(t, b, "go test ./...", Selection{"TestAdd", inA}, passed, "", "").Exit, 0)
	check(t, b, "go test ./a", Selection{Name: "m/a::TestAdd/one two"}, "m/a::TestAdd/one_two", "", "")
	check(t, b, "go test ./a", Selection{Name: "TestAdd/absent"}, "", "", "")
}

func TestRealPytest(t *testing.T) {
	b := project(t, `
-- tests/test_a.py --
import pytest
def test_add(): print("ok 1 - noise")
def test_add_more(): assert 1 == 2, "wrong sum"
@pytest.mark.skip
def test_later(): pass
class TestC:
    @pytest.mark.parametrize("x", ["a - b"])
    def test_p(self, x): pass
-- tests/test_b.py --
import missing
`)
	const passed, failed = "tests/test_a.py::TestC::test_p[a - b],tests/test_a.py::test_add",
		"tests/test_a.py::test_add_more"
	for _, line := range []string{"pytest -q", "python -m pytest -qq -ra"} {
		got := check(t, b, line, Selection{}, passed, failed+",tests/test_b.py", "wrong sum")
		expect.Equal(t, "the import's error", strings.Contains(got.Details["tests/test_b.py"], "No module named"), true)
	}
	inA := []string{"tests/test_a.py"}
	expect.Equal(t, "exit", check(t, b, "pytest", Selection{"test_add", inA}, "tests/test_a.py::test_add", "", "").Exit, 0)
	check(t, b, "pytest", Selection{Files: []string{"src/a.py"}}, passed, failed, "wrong sum")
	check(t, b, "pytest", Selection{Name: "test_a"}, "", "tests/test_b.py", "missing")
}

func TestRealUnittest(t *testing.T) {
	b := project(t, `
-- test_a.py --
import unittest
class A(unittest.TestCase):
    def test_add(self):
        """Adds."""
        print("noise")
    def test_more(self): self.fail("wrong sum")
    @unittest.skip("no")
    def test_later(self): pass
-- test_b.py --
import missing
`)
	check(t, b, "python -m unittest", Selection{}, "test_a.A::test_add", "test_a.A::test_more,test_b", "wrong sum")
}

func TestRealNode(t *testing.T) {
	b := project(t, `
-- package.json --
{"scripts": {"test": "node --test", "own": "node --test --test-reporter=tap"}}
-- a.test.js --
const { test, describe, it } = require("node:test");
describe("Cart", () => { it("adds 1 + 1", () => {}); it("adds more", () => { throw new Error("wrong sum") }) });
test("later", { skip: true }, () => {});
test("outer", (t) => t.test("inner", () => {}));
-- b.test.js --
require("missing");
-- empty.test.js --
`)
	const adds, inner = "a.test.js::Cart::adds 1 + 1", "a.test.js::outer::inner"
	for _, line := range []string{"node --test", "npm test", "npm run own"} {
		got := check(t, b, line, Selection{}, adds+",a.test.js::outer,"+inner, "a.test.js::Cart::adds more,b.test.js",
			"wrong sum")
		expect.Equal(t, "the import's error", strings.Contains(got.Details["b.test.js"], "Cannot find module"), true)
	}
	inA := []string{"a.test.js"}
	expect.Equal(t, "exit", check(t, b, "node --test", Selection{"adds 1 + 1", inA}, adds, "", "").Exit, 0)
	check(t, b, "npm test", Selection{Name: "adds 1 + 1"}, adds, "b.test.js", "missing")
	check(t, b, "node --test", Selection{"inner", inA}, inner, "", "")
	check(t, b, "node --test", Selection{"a.test.js", inA}, "", "", "")
}
