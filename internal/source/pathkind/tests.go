package pathkind

import (
	"regexp"
	"strings"
)

var (
	testFile = regexp.MustCompile(`_test\.(go|py)$|(^|/)(test_[^/]*|tests?)\.py$|\.(t|bats)$` +
		`|([._-]test|[._-]spec|(^|/)test(-[^/]*)?|(^|/)(tests?|__tests__)/.*)\.[cm]?[jt]sx?$` +
		`|((^|/)src/test/.*|(^|/)Test[A-Z][^/]*|Tests?|TestCase|[a-z]IT)\.(java|kt)$` +
		`|(^|/)tests/.*\.rs$|(^|/|_)tests\.rs$` +
		`|((^|/)tests?/.*|(^|/)test[_-][^/]*|[_-]test)\.sh$`)
	// testName and testFolder add the tests of other languages, and what tests use.
	testName = regexp.MustCompile(`(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$|` +
		`([._-](tests?|spec|e2e)|[a-z0-9](Tests?|TestCase|IT))\.\w+$`)
	testFolder = regexp.MustCompile(`(?i)(^|/)(_*tests?_*|test[-_]?(data|utils?|suite|bed)|[\w.-]+[-_.]tests?|` +
		`specs?|_*(fixtures?|mocks?)_*|e2e)/`)
)

// IsTestFile reports whether one of the test runners that sotto knows would run the file by default. The kind Test
// is wider: it includes other languages' tests, and helpers and data too.
func IsTestFile(name string) bool { return testFile.MatchString(name) }

// IsTestData reports whether a file lies in a testdata folder, which Go does not build.
func IsTestData(name string) bool { return strings.Contains("/"+name, "/testdata/") }
