package pathkind

import (
	"strings"
	"testing"
)

func TestOf(t *testing.T) {
	for want, paths := range map[Kind]string{
		Source: `main.go Dockerfile src/com/example/auth/Login.java app/src/main/java/org/acme/samples/test/Lab.java
			app/docs/views.py pkg/doc.go example.go latest.py contest/rank.go vendors/list.go locale/format.go`,
		Test: `a_test.go tests/helper.py src/test/java/com/example/A.java spec/a_spec.rb Shop.Tests/Cart.cs
			web/a.test.tsx testdata/a.json __mocks__/fs.js conftest.py`,
		Docs:      "README.md docs/conf.py examples/a.go pkg/examples/a.go example/main.go",
		Config:    "data.json deploy/policy.yaml src/main/resources/com/example/app.properties",
		CI:        ".github/workflows/ci.yml .github/actions/third-party/run.py Jenkinsfile svc/.gitlab-ci.yml",
		Tooling:   "ci/run.sh .husky/check.js benchmarks/sort.go",
		Asset:     "logo.PNG a.csv locales/de.json site.css",
		Lockfile:  "go.sum web/yarn.lock cargo.lock other.lock gradle.lockfile",
		Vendored:  "vendor/a.go web/node_modules/a/a.test.js Third-Party/z.c .yarn/releases/y.cjs",
		Minified:  "a.min.js",
		Generated: "a.pb.go Form.Designer.cs src/__generated__/q.ts",
	} {
		for name := range strings.FieldsSeq(paths) {
			if got := Of(name); got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
	}
}

func TestFormats(t *testing.T) {
	for name, want := range map[string][3]bool{ // code, text, binary
		"a.py": {true, true}, "A.SQL": {true, true}, "Makefile": {true, true}, "a.yaml": {false, true},
		"a.mo": {2: true}, "a.pkl": {2: true}, "a.plist": {}, "notes": {}, "a.": {}, "a.s": {},
	} {
		if got := [3]bool{IsCode(name), IsText(name), IsBinary(name)}; got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestIsTestFile(t *testing.T) {
	for want, paths := range map[bool]string{
		true:  "a_test.go x/test_a.py a.test.mjs a.spec.tsx test/a.js src/test/java/A.java tests/smoke.sh",
		false: "latest.go contest.py conftest.py latest.js src/main/Contest.java test/data.json",
	} {
		for name := range strings.FieldsSeq(paths) {
			if IsTestFile(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}
