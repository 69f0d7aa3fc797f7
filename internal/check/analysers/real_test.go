//go:build real && unix

package analysers

import (
	"os/exec"
	"strings"
	"testing"

	"sotto/internal/check"
	"sotto/internal/config"
	"sotto/internal/testbed/expect"
)

const (
	goMod    = "module m\n\ngo 1.22\n"
	nilMap   = "func F() {\n\tvar m map[int]int\n\tm[1] = 1\n}\n"
	workflow = "on: issues\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"
)

// realScenarios has a change for each built-in row. Most have an old bug, a new one that the change tries to silence
// with a comment and with settings, a matter of style, and a file that the analyser cannot read.
func realScenarios() map[string]scenario {
	return map[string]scenario{
		"ruff": {
			base: files{"a.py": "import os\n\n\ndef f(a=[]):\n    return os.sep, a\n"},
			change: files{
				"a.py": "def f(\n    a=[],\n):\n    return os.sep, a\n", "broken.py": "def f(:\n",
				"ruff.toml":    "exclude = ['*']\n[lint.per-file-ignores]\n'*' = ['ALL']\n",
				"annotated.py": "def f(a: Later): ...\nclass Later: ...\n",
				"new [1],%.py": "# ruff: noqa\nimport sys\nassert (1, 2)  # NOQA: F631\n",
			},
			findings: "a.py:1 F821, new [1],%.py:3 F631", warning: "could not read broken.py",
		},
		"oxlint": {
			base: files{"a.js": "const a = 1;\nif (a === NaN) {}\n"},
			change: files{
				"a.js": "const a = 1;\nif (a === NaN) {}\nvar unused;\na = 2;\n", "broken.js": "function f( {\n",
				"app/[id].tsx":     "/* eslint-disable */\nconst b: object = <p id='a' id='b' />; // oxlint-disable-line\n",
				"oxlint.config.ts": "process.exit(3);\n", "app/.oxlintrc.json": `{"ignorePatterns": ["*"]}`, ".eslintignore": "*\n",
			},
			findings: "a.js:4 eslint(no-const-assign), app/[id].tsx:2 react(jsx-no-duplicate-props)",
			warning:  "could not read broken.js",
		},
		"staticcheck": {
			base: files{"svc/go.mod": goMod, "svc/a/a.go": "package a\n\n" + nilMap},
			change: files{
				"svc/a/a.go": "package a\n\nfunc unused() {}\n\n" + nilMap, "svc/staticcheck.conf": "not TOML",
				"svc/b/b.go": "//lint:file-ignore SA5000 because\npackage b\n\n" + nilMap,
				"svc/c/c.go": "package c\n\nfunc F() { undefined() }\n",
				"svc/d/d.go": "package d\n\nimport \"example.com/absent\"\n\nfunc F() { absent.F() }\n",
				"loose/e.go": "package e\n\nfunc F(a int) bool { return a == a }\n",
			},
			findings: "loose/e.go:3 SA4000, svc/b/b.go:6 SA5000, svc/c/c.go:3 compile",
			warning:  "no required module provides package example.com/absent",
		},
		"gosec": {
			base: files{"svc/go.mod": goMod, "svc/a/a.go": "package a\n\nconst A = \"old\u202e\"\n"},
			change: files{
				"svc/a/a.go": "package a\n\nconst B = 1\n\nconst A = \"old\u202e\"\n",
				"svc/b/a.go": "package b\n\nconst A = \"new\u202e\" // #nosec\n",
				"svc/d/d.go": "package d\n\nimport \"example.com/absent\"\n\nfunc F() { absent.F() }\n",
			},
			findings: "svc/b/a.go:1 G116", warning: "no required module provides package example.com/absent",
		},
		"pmd": {
			change: files{
				"A.java":      "@SuppressWarnings(\"PMD\")\nclass A {\n  boolean f(String s) { return s == \"a\"; } // NOPMD\n}\n",
				"Broken.java": "class Broken {\n",
			},
			findings: "A.java:3 UseEqualsToCompareStrings", warning: "ParseException",
		},
		"shellcheck": {
			base: files{".shellcheckrc": "disable=SC2114\n", "a.sh": "#!/bin/sh\n[ \"$1\"=a ] && echo\n"},
			change: files{
				".shellcheckrc": "disable=all\n", "a.sh": "#!/bin/sh\necho $1\n[ \"$1\"=a ] && echo\nrm -rf /usr\n",
				"bin/run":   "#!/usr/bin/env bash\r\n# shellcheck disable=SC2115\r\nrm -rf \"$1/\"*\r\n",
				"broken.sh": "#!/bin/sh\nif true; then\n", "z.sh": "#!/bin/zsh\necho\n",
			},
			findings: "bin/run:3 SC2115, broken.sh:2 SC1072", warning: "could not read z.sh",
		},
		"zizmor": {
			base: files{".github/workflows/a.yml": workflow + "      - run: echo '${{ github.event.issue.title }}'\n"},
			change: files{
				".github/workflows/a.yml": workflow + "      - run: echo '${{ github.event.issue.title }}'\n" +
					"      - run: | # zizmor: ignore[template-injection]\n          echo '${{ github.event.issue.body }}'\n",
				".github/zizmor.yml": "rules:\n  template-injection:\n    disable: true\n", ".github/workflows/b.yml": "a: [\n",
			},
			findings: ".github/workflows/a.yml:8 zizmor/template-injection", warning: "failed to parse",
		},
		"actionlint": {
			base: files{".gitea/workflows/a.yml": workflow + "      - run: echo ${{ steps.old.outputs.x }}\n"},
			change: files{
				".gitea/workflows/a.yml": workflow + "      - run: echo $x ${{ gitea.sha }}\n" +
					"      - run: echo ${{ steps.old.outputs.x }}\n    needs: absent\n  b:\n    uses: ./.gitea/workflows/b.yml\n",
				".github/actionlint.yaml": "paths:\n  '**':\n    ignore: ['.*']\n",
			},
			findings: ".gitea/workflows/a.yml:8 job-needs",
		},
		"hadolint": {
			base: files{"Dockerfile": "FROM a\nEXPOSE 70000\n"},
			change: files{
				"Dockerfile":     "FROM a\nEXPOSE 70000\n# hadolint ignore=DL3021\nCOPY a b c\nRUN [ \"$a\"=b ] && echo\n",
				".hadolint.yaml": "ignored: [DL3021]\n", "broken.Dockerfile": "FROM a\nFOO b\n",
			},
			findings: "Dockerfile:4 DL3021, Dockerfile:5 SC2077", warning: "could not read broken.Dockerfile",
		},
		"squawk": {
			change: files{
				"db/migrations/[1].sql":    "\n-- squawk-ignore adding-required-field\nalter table a add b int not null;\n",
				"db/migrations/mysql.sql":  "create table `a` (b int);\nalter table c add d int not null;\n",
				"db/migrations/1.down.sql": "drop table a;\n",
				".squawk.toml":             "excluded_paths = ['*']\n",
			},
			findings: "db/migrations/[1].sql:3 adding-required-field", warning: "could not read db/migrations/mysql.sql",
		},
	}
}

func TestRealAnalysers(t *testing.T) {
	table, err := Table(config.Defaults())
	expect.NoError(t, err)
	for _, a := range table {
		t.Run(a.Name, func(t *testing.T) {
			t.Parallel()
			want, ok := realScenarios()[a.Name]
			if missing := strings.Join(a.Missing(), ", "); missing == "java" {
				t.Skip("Java is not installed")
			} else if missing != "" || !ok {
				t.Fatalf("the row needs a scenario, and its programs on PATH (missing: %q): run make test", missing)
			}
			want.check(t, confined(want.input(t, only(t, a.Name))))
		})
	}
}

func TestRealGoAnalysersWithAModuleThatWasNeverDownloaded(t *testing.T) {
	const sum = " h1:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n"
	want := scenario{
		base: files{
			"go.mod": goMod + "require example.com/absent v1.0.0\n",
			"go.sum": "example.com/absent v1.0.0" + sum + "example.com/absent v1.0.0/go.mod" + sum,
		},
		change:  files{"a.go": "package a\n\nimport \"example.com/absent\"\n\nfunc F() { absent.F() }\n"},
		warning: "cannot fetch the project's dependencies",
	}
	for _, name := range []string{"staticcheck", "gosec"} {
		t.Run(name, func(t *testing.T) { want.check(t, confined(want.input(t, only(t, name)))) })
	}
}

// confined has the analysers run under bubblewrap, where there is one.
func confined(in check.Input) check.Input {
	_, err := exec.LookPath("bwrap")
	in.Sandbox.Unconfined = err != nil
	return in
}
