//go:build real && linux

package testrun

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/internal/run/sandbox"
	"sotto/internal/testbed/expect"
)

// replace edits a file of a project.
func replace(t *testing.T, file, from, to string) {
	t.Helper()
	text, err := os.ReadFile(file)
	expect.NoError(t, err)
	expect.NoError(t, os.WriteFile(file, []byte(strings.Replace(string(text), from, to, 1)), 0o600))
}

func TestRealCargo(t *testing.T) {
	t.Parallel()
	var tree string
	b := project(t, `
-- Cargo.toml --
[package]
name = "shop"
version = "0.1.0"
edition = "2021"
[dependencies]
-- Makefile --
test:
	cargo test -q -- --nocapture --test-threads=1
-- src/lib.rs --
/// ~~~
/// assert_eq!(shop::first(&[1]), 1);
/// ~~~
pub fn first(all: &[u8]) -> u8 { all[0] }
#[cfg(test)]
mod tests {
    #[test] fn adds() { println!("noise") }
    #[test] fn adds_more() { assert!(1 == 2, "wrong sum") }
    #[test] fn empty() { super::first(&[]); }
    #[test] #[ignore] fn later() {}
    #[test] #[should_panic] fn refuses() { panic!() }
}
-- tests/api.rs --
#[test] fn works() {}
`, func(o *sandbox.Options) { tree, o.Programs = o.Tree, []string{"cargo", "rustc", "rustdoc"} })
	const passed = "shop::first (doc),shop::tests::adds,shop::tests::refuses,tests/api.rs::works"
	const failed = "shop::tests::adds_more,shop::tests::empty"
	got := check(t, b, "cargo test", Selection{}, passed, failed, "wrong sum")
	expect.Equal(t, "errored", got.Errored, []string{"shop::tests::empty"})
	expect.Contains(t, got.Details["shop::tests::empty"], "src/lib.rs:4", "shop::first")
	check(t, b, "make test", Selection{}, passed, failed, "wrong sum")
	expect.Equal(t, "exit", check(t, b, "cargo test", Selection{Name: "tests::adds"}, "shop::tests::adds", "", "").Exit, 0)
	check(t, b, "cargo test", Selection{Files: []string{"tests/api.rs"}}, "tests/api.rs::works", "", "")

	replace(t, tree+"/tests/api.rs", "{}", "{ std::process::abort() }")
	check(t, b, "cargo test --test api", Selection{}, "", "tests/api.rs", "")
	replace(t, tree+"/src/lib.rs", "all[0]", "absent")
	expectCauses(t, check(t, b, "cargo test", Selection{}, "", "src/lib.rs", "cannot find value"), "src/lib.rs", "")
	replace(t, tree+"/Cargo.toml", "[dependencies]", "[dependencies]\nnot-there = \"1\"")
	expectCauses(t, check(t, b, "cargo test --offline", Selection{}, "", "", ""), "", "not-there")
}

const javaProject = `
-- pom.xml --
<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.11.4</version>
</dependency></dependencies></project>
-- build.gradle --
plugins { id "java" }
def jars = ["org/junit/**/1.11.4/*.jar", "org/junit/**/5.11.4/*.jar", "org/opentest4j/**/1.3.0/*.jar"]
dependencies { testImplementation fileTree(dir: System.getenv("JARS"), include: jars) }
test { useJUnitPlatform() }
-- target/surefire-reports/TEST-shop.OldTest.xml --
<testsuite><testcase classname="shop.OldTest" name="committed"/></testsuite>
-- src/test/java/shop/CartTest.java --
package shop;
import org.junit.jupiter.api.*;
class CartTest {
  @Test void adds() {}
  @Test void addsMore() { Assertions.assertEquals(1, 2, "wrong sum"); }
  @Test void empty() { new int[0].clone()[0]++; }
  @Test @Disabled void later() {}
}
`

// runJava runs the tests of javaProject, and returns its sandbox and its tree.
func runJava(t *testing.T, line string) (b *sandbox.Box, tree string) {
	t.Helper()
	prefix, _, _ := strings.Cut(installed(t, "mvn"), "/opt/")
	b = project(t, javaProject, func(o *sandbox.Options) {
		tree, o.Mounts, o.Programs = o.Tree, []string{prefix}, []string{"gradle"}
		o.Env = []string{"JARS=" + filepath.Join(prefix, "repository"), "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1"}
	})
	const failed = "shop.CartTest::addsMore,shop.CartTest::empty"
	got := check(t, b, line, Selection{}, "shop.CartTest::adds", failed, "wrong sum")
	expect.Equal(t, "errored", got.Errored, []string{"shop.CartTest::empty"})
	expect.Contains(t, got.Details["shop.CartTest::empty"], "CartTest.java:6")
	return b, tree
}

func TestRealMaven(t *testing.T) {
	t.Parallel()
	// The repository was filled from a server that this run's settings may not name.
	const line = "mvn -q -Daether.enhancedLocalRepository.trackingFilename=none -Dmaven.repo.local=$JARS test"
	const source = "src/test/java/shop/CartTest.java"
	b, tree := runJava(t, line)
	got := check(t, b, line, Selection{Name: "shop.CartTest.adds"}, "shop.CartTest::adds", "", "")
	expect.Equal(t, "exit", got.Exit, 0)
	replace(t, filepath.Join(tree, source), "adds() {}", "adds() { absent(); }")
	expectCauses(t, check(t, b, line, Selection{}, "", source, "cannot find symbol"), source, "")
	replace(t, tree+"/pom.xml", "5.11.4", "0.1")
	expectCauses(t, check(t, b, line, Selection{}, "", "", ""), "", "org.junit.jupiter:junit-jupiter")
}

func TestRealGradle(t *testing.T) {
	t.Parallel()
	runJava(t, "gradle test")
}
