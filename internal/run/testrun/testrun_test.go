package testrun

import (
	"context"
	"slices"
	"strings"
	"testing"

	"sotto/internal/run/sandbox"
	"sotto/internal/testbed/expect"
)

type printing string

func (p printing) Run(context.Context, sandbox.Command) (sandbox.Result, error) {
	return sandbox.Result{Output: string(p)}, nil
}

// check compares the lists, each joined by commas, and looks for detail in the first failure's own output.
func check(t *testing.T, r Runner, line string, only Selection, passed, failed, detail string) Outcome {
	t.Helper()
	got, err := Run(t.Context(), r, line, only)
	expect.NoError(t, err)
	if strings.Join(got.Passed, ",") != passed || strings.Join(got.Failed, ",") != failed {
		t.Errorf("%s, %+v:\npassed %q, want %s\nfailed %q, want %s\n%s",
			line, only, got.Passed, passed, got.Failed, failed, got.Output)
	} else if failed != "" && !strings.Contains(got.Details[got.Failed[0]], detail) {
		t.Errorf("%s: no %q in %q", line, detail, got.Details)
	}
	return got
}

func TestMaven(t *testing.T) {
	const three = printing(`[INFO] Running com.shop.CartTest
[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 1, Time elapsed: 0.05 s <<< FAILURE! -- in com.shop.CartTest
[INFO] com.shop.CartTest.adds -- Time elapsed: 0.003 s
[INFO] com.shop.CartTest.rounds(int)[1] -- Time elapsed: 0 s
[INFO] com.shop.CartTest.later skipped
[ERROR] com.shop.CartTest.empties -- Time elapsed: 0.01 s <<< FAILURE!
org.opentest4j.AssertionFailedError: expected: <0> but was: <1>
[INFO] Results:
`)
	check(t, three, "mvn test", Selection{}, "com.shop.CartTest::adds,com.shop.CartTest::rounds[1]",
		"com.shop.CartTest::empties", "but was")
	check(t, three, "mvn test", Selection{Name: "rounds"}, "com.shop.CartTest::rounds[1]", "", "")
	check(t, three, "mvn test", Selection{Name: "com.shop.CartTest.adds"}, "com.shop.CartTest::adds", "", "")
	const two = printing(
		"adds(shop.CartTest)  Time elapsed: 0.003 sec\nfees(shop.TaxTest)  Time elapsed: 0 sec  <<< ERROR!\nboom\n")
	check(t, two, "mvn test", Selection{Files: []string{"src/main/java/shop/Tax.java"}}, "", "shop.TaxTest::fees", "boom")
	check(t, printing("[ERROR] src/A.java:[3,9] cannot find symbol\n"), "mvn test", Selection{}, "",
		"src/A.java", "symbol")
}

func TestTAP(t *testing.T) {
	const tap = printing(
		"1..5\nok 1 - starts # time=3ms\nnot ok 2 - stops\n# still up\nok 3 - x # SKIP\nnot ok 4 y # TODO\nok\n")
	check(t, tap, "./smoke", Selection{}, "starts,test 5", "stops", "still up")
	check(t, tap, "./smoke", Selection{Name: "start"}, "", "", "")
	check(t, printing("ok\nok then\nok  \tm\t0.1s\n"), "./smoke", Selection{}, "", "", "")
}

func TestDeclared(t *testing.T) {
	for id, want := range map[string][]string{
		"m/cart::TestAdd/empty":             {"m/cart", "TestAdd"},
		"test_a.py::TestC::test_p[a::b/c]":  {"test_a.py", "test_p"},
		"a.test.js::Cart::adds 1/2 of [it]": {"a.test.js", "adds 1/2 of [it]"},
		"starts":                            {"", "starts"},
	} {
		group, name := Declared(id)
		expect.Equal(t, id, []string{group, name}, want)
	}
}

func TestNames(t *testing.T) {
	for _, name := range []string{"TestA/b_1", "a/test_b.py::TestC::test_d", "adds 1 + 2, or not", "größe"} {
		expect.Equal(t, name, ValidName(name), true)
	}
	for _, name := range []string{
		"", "-x", "a -exec=b", "a;b", "$(a)", "a*", `a"`, "a'", "a\nb", "a\tb", " a", "\xff", strings.Repeat("a", 201),
	} {
		expect.Equal(t, name, ValidName(name), false)
	}
	if _, err := Run(t.Context(), printing(""), "pytest", Selection{Name: "-x"}); err == nil {
		t.Error("ran with a bad name")
	}
	for files, want := range map[string]string{
		"go.mod package.json": "go test ./...", "setup.py": "python3 -m pytest", "package.json": "npm test",
		"pom.xml": "mvn test", "README": "",
	} {
		got, _ := usualCommands(func(path string) bool { return slices.Contains(strings.Fields(files), path) })
		expect.Equal(t, files, got, want)
	}
}
