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

// project makes a sandbox for some files. more may add to its options and to its tree.
func project(t *testing.T, archive string, more ...func(*sandbox.Options)) *sandbox.Box {
	t.Helper()
	tree := t.TempDir()
	expect.NoError(t, txtar.Write(txtar.Parse([]byte(archive)), tree))
	out, err := exec.Command("go", "env", "GOCACHE").Output()
	expect.NoError(t, err)
	cache := strings.TrimSpace(string(out))
	env := []string{"GOCACHE=" + cache, "CGO_ENABLED=" + os.Getenv("CGO_ENABLED")}
	options := sandbox.Options{Tree: tree, Mounts: []string{cache}, Env: env}
	for _, change := range more {
		change(&options)
	}
	b, err := sandbox.New(t.Context(), options)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, b.Close()) })
	return b
}

func TestRealGo(t *testing.T) {
	t.Parallel()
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
		expectCauses(t, got, "m/b::TestQuits,m/c", "")
	}
	inA := []string{"a/a.go"}
	check(t, b, "make test", Selection{Files: inA}, passed, "m/a::TestAddMore", "wrong sum")
	expect.Equal(t, "exit", check(t, b, "go test ./...", Selection{"TestAdd", inA}, passed, "", "").Exit, 0)
	check(t, b, "go test ./a", Selection{Name: "m/a::TestAdd/one two"}, "m/a::TestAdd/one_two", "", "")
	check(t, b, "go test ./a", Selection{Name: "TestAdd/absent"}, "", "", "")
}

// expectCauses compares what did not fail at an assertion, and the missing dependencies, each joined by commas.
// Something in the run must have failed to build or load.
func expectCauses(t *testing.T, got Outcome, errored, missing string) {
	t.Helper()
	if strings.Join(got.Errored, ",") != errored || strings.Join(got.Missing, ",") != missing || !got.Unbuilt {
		t.Errorf("errored %q, want %s; missing %q, want %s; unbuilt %v\n%q\n%s",
			got.Errored, errored, got.Missing, missing, got.Unbuilt, got.Details, got.Output)
	}
}

func TestRealGoCauses(t *testing.T) {
	t.Parallel()
	b := project(t, `
-- go.mod --
module m
go 1.22
require example.com/absent v1.0.0
-- go.sum --
example.com/absent v1.0.0 h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=
example.com/absent v1.0.0/go.mod h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=
-- a/a_test.go --
package a
import "testing"
func TestOrder(t *testing.T) {
	t.Run("\"1\" > it's", func(*testing.T) {})
	t.Run("\"1\" < it's", func(*testing.T) { panic("boom") })
}
-- b/b_test.go --
package b
import _ "example.com/absent"
`)
	const greater, less = `m/a::TestOrder/"1"_>_it's`, `m/a::TestOrder/"1"_<_it's`
	got := check(t, b, "go test ./...", Selection{}, greater, "m/a::TestOrder,"+less+",m/b", "")
	expectCauses(t, got, "m/a::TestOrder,"+less+",m/b", "example.com/absent")
	expect.Contains(t, got.Details[less], "panic: boom", "a/a_test.go:5")
	check(t, b, "go test ./a", Selection{Name: `TestOrder/"1" > it's`}, greater, "", "")
}

func TestRealPytest(t *testing.T) {
	t.Parallel()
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
-- Makefile --
test:
	PYTHONPATH=. pytest tests/test_a.py; python3 -m pytest tests/test_b.py
own:
	pytest --junitxml=out/mine.xml
-- other/check_c.py --
from tests import test_a
import pytest
class TestD(test_a.TestC):
    def test_raises(self): {}["key"]
    @pytest.mark.parametrize("x", ['"1" > it\'s::2', "no"])
    def test_q(self, x): assert x != "no"
-- tests/test_b.py --
import missing
`)
	const passed, failed = "tests/test_a.py::TestC::test_p[a - b],tests/test_a.py::test_add",
		"tests/test_a.py::test_add_more"
	for _, line := range []string{"pytest -q", "python -m pytest -qq -ra", "make test", "make own"} {
		got := check(t, b, line, Selection{}, passed, failed+",tests/test_b.py", "wrong sum")
		expect.Equal(t, "the import's error", strings.Contains(got.Details["tests/test_b.py"], "No module named"), true)
		expectCauses(t, got, "tests/test_b.py", "missing")
	}
	const other, class = "python -m pytest other/check_c.py", "other/check_c.py::TestD::"
	const quoted = `test_q["1" > it's::2]`
	got := check(
		t,
		b,
		other,
		Selection{},
		class+"test_p[a - b],"+class+quoted,
		class+"test_q[no],"+class+"test_raises",
		"",
	)
	expect.Equal(t, "errored", got.Errored, []string{class + "test_raises"})
	expect.Contains(t, got.Details[class+"test_raises"], "KeyError", "other/check_c.py:4")
	expect.Equal(t, "exit", check(t, b, other, Selection{Name: quoted}, class+quoted, "", "").Exit, 0)
	inA := []string{"tests/test_a.py"}
	expect.Equal(t, "exit", check(t, b, "pytest", Selection{"test_add", inA}, "tests/test_a.py::test_add", "", "").Exit, 0)
	check(t, b, "pytest", Selection{Files: []string{"src/a.py"}}, passed, failed, "wrong sum")
	check(t, b, "pytest", Selection{Name: "test_a"}, "", "tests/test_b.py", "missing")
}

func TestRealUnittest(t *testing.T) {
	t.Parallel()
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
-- Makefile --
test:
	PYTHONPATH=src python3 -m unittest discover -s . -p 'test*.py'
`)
	for _, line := range []string{"python -m unittest", "make test"} {
		got := check(t, b, line, Selection{}, "test_a.A::test_add", "test_a.A::test_more,test_b", "wrong sum")
		expectCauses(t, got, "test_b", "missing")
	}
	got := check(t, b, "python -m unittest test_a", Selection{Name: "test_add"}, "test_a.A::test_add", "", "")
	expect.Equal(t, "exit", got.Exit, 0)
}

func TestRealNode(t *testing.T) {
	t.Parallel()
	b := project(t, `
-- package.json --
{"scripts": {"test": "node --test", "own": "node --test --test-reporter=tap"}}
-- a.test.js --
const { test, describe, it } = require("node:test"), assert = require("node:assert");
describe("Cart", () => { it("adds 1 + 1", () => {}); it("adds more", () => assert.fail("wrong sum")) });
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
		expectCauses(t, got, "b.test.js", "missing")
	}
	inA := []string{"a.test.js"}
	expect.Equal(t, "exit", check(t, b, "node --test", Selection{"adds 1 + 1", inA}, adds, "", "").Exit, 0)
	check(t, b, "npm test", Selection{Name: "adds 1 + 1"}, adds, "b.test.js", "missing")
	check(t, b, "node --test", Selection{"inner", inA}, inner, "", "")
	check(t, b, "node --test", Selection{"a.test.js", inA}, "", "", "")
}
