package dependencies

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

func TestOrdinaryChangesAreListedAndRaiseNothing(t *testing.T) {
	const (
		npm    = "major ms 1.0.0 2.1.3; added @types/ms 0.7.34; removed is-number 7.0.0"
		python = "major idna 2.10 3.7; added typing-extensions 4.12.2; removed mdurl 0.1.2"
	)
	want := map[string]string{
		"npm6": npm, "npm11": npm, "pnpm8": npm, "pnpm9": npm, "yarn1": npm, "yarn4": npm, "bun": npm,
		"poetry": python, "uv": python, "pipenv": python, "requirements": python,
		"gomod": "major github.com/golang-jwt/jwt/v5 v4.5.2 v5.4.0; added github.com/dustin/go-humanize v1.1.0; " +
			"removed github.com/spf13/pflag v1.0.9",
		"gosum":    "",
		"cargo":    "major itoa 0.4.8 1.0.11; added ryu 1.0.18; removed fnv 1.0.7",
		"gems":     "major rack 2.2.8 3.0.9; added rake 13.1.0; removed thor 1.3.0",
		"composer": "major psr/container 1.1.2 2.0.2; added symfony/yaml v7.1.0; removed seld/jsonlint 1.10.0",
		"gradle":   "major com.google.guava:guava 32.1.3-jre 33.0.0-jre",
		"nuget":    "major Polly 7.2.4 8.4.0; added NodaTime 3.1.9; removed Serilog 3.1.1",
		"mix":      "major decimal 1.9.0 2.1.1",
		"pub":      "major http 0.13.6 1.2.1",
	}
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	before, after := files{}, files{}
	for name := range want {
		old, now := fixture(t, name)
		before[name+"/"+fileName(name)], after[name+"/"+fileName(name)] = old, now
		before[name+"-windows/"+fileName(name)], after[name+"-windows/"+fileName(name)] = old, windows(now)
	}
	in := input(t, before, after)
	whole, patch := run(t, in), run(t, asPatch(in))
	for name, listed := range want {
		expect.Equal(t, name, listedIn(whole, name), listed)
		expect.Equal(t, name+" as Windows saves it", listedIn(whole, name+"-windows"), listed)
		if name == "pipenv" || name == "pub" {
			listed = ""
		}
		expect.Equal(t, name+" in a patch", listedIn(patch, name), listed)
	}
	expect.Equal(t, "findings", titles(whole.Findings)+titles(patch.Findings), "")
	expect.Equal(t, "warnings and gaps", fmt.Sprint(whole.Warnings, whole.Gaps, patch.Gaps), "[] [] []")
	expect.Equal(t, "whether each is partial", []bool{whole.Partial, patch.Partial}, []bool{false, true})
	expect.Contains(t, strings.Join(patch.Warnings, "\n"),
		"Only the changed lines of bun", "pipenv/Pipfile.lock", "were not checked, as that takes the whole file")
}

// An edit replaces the matches of a pattern in a fixture's later version, and says what should come of that.
type edit struct {
	fixture, pattern, replacement string
	// want has the findings' severities and titles. The first stands on a line that holds the text in line.
	want, line string
	// needsWhole is true if a patch does not show enough.
	needsWhole bool
}

// try makes all the edits in one change, and reviews it with its repository and as a patch.
func try(t *testing.T, edits map[string]edit) {
	t.Helper()
	before, after := files{}, files{}
	for name, e := range edits {
		_, text := fixture(t, e.fixture)
		file := name + "/" + fileName(e.fixture)
		before[file], after[file] = text, regexp.MustCompile(e.pattern).ReplaceAllString(text, e.replacement)
		if before[file] == after[file] {
			t.Fatalf("%s: the edit changes nothing", name)
		}
	}
	in := input(t, before, after)
	whole, patch := run(t, in), run(t, asPatch(in))
	expect.Equal(t, "gaps", fmt.Sprint(whole.Gaps), "[]")
	for name, e := range edits {
		found := findingsIn(whole, name)
		expect.Equal(t, name, titles(found), e.want)
		if len(found) > 0 && !strings.Contains(lineOf(found[0], after[found[0].Path]), e.line) {
			t.Errorf("%s: the finding is on line %d, which lacks %q", name, found[0].StartLine, e.line)
		}
		if e.needsWhole {
			found = nil
		}
		expect.Equal(t, name+" in a patch", places(findingsIn(patch, name)), places(found))
	}
	if all := fmt.Sprint(whole, patch); strings.Contains(strings.ToLower(all), "hunter2") {
		t.Errorf("a credential is repeated in %s", all)
	}
}

func TestAChecksumThatChangesAlone(t *testing.T) {
	changed := func(release string) string {
		return "critical: The checksum of " + release + " changed, though its version did not"
	}
	wrappy, six := changed("wrappy 1.0.2"), changed("six 1.16.0")
	const wheel, forged = "8abb2f1d", "00000000"
	try(t, map[string]edit{
		"npm6":  {"npm6", "l4Sp/DRs", forged, wrappy, forged, false},
		"npm11": {"npm11", "l4Sp/DRs", forged, wrappy, forged, false},
		"alias": {"npm11", "lrKNzMWq", forged, changed("ms 0.7.3"), forged, true},
		"bun":   {"bun", "l4Sp/DRs", forged, wrappy, forged, false},
		"pnpm8": {"pnpm8", "l4Sp/DRs", forged, wrappy, forged, false},
		"pnpm9": {"pnpm9", "l4Sp/DRs", forged, wrappy, forged, false},
		"yarn1": {"yarn1", "l4Sp/DRs", forged, wrappy, forged, false},
		"yarn4": {"yarn4", `(wrappy@npm:1.0.2"\n  checksum: 10c0/).{8}`, "${1}" + forged, wrappy, forged, false},
		"go": {
			"gosum",
			`(uuid v1.6.0 h1:).{8}`,
			"${1}" + forged,
			changed("github.com/google/uuid v1.6.0"),
			forged,
			false,
		},
		"go-mod": {
			"gosum",
			`(v1.6.0/go.mod h1:).{8}`,
			"${1}" + forged,
			changed("github.com/google/uuid v1.6.0"),
			forged,
			false,
		},
		"cargo":  {"cargo", "baf1de43", forged, changed("cfg-if 1.0.0"), forged, false},
		"poetry": {"poetry", wheel, forged, six, forged, false},
		"uv":     {"uv", wheel, forged, six, forged, false},
		"pipenv": {"pipenv", wheel, forged, six, forged, true},
		"pip":    {"requirements", wheel, forged, six, forged, false},
		"gems":   {"gems", "5555eeee", forged, changed("nokogiri 1.16.0"), forged, false},
		"nuget":  {"nuget", "DDDDDDDD", forged, changed("Dapper 2.1.66"), forged, false},
		"mix":    {"mix", "2222bbbb", forged, changed("jason 1.4.1"), forged, false},
		"retagged": {
			"composer", "b{40}", strings.Repeat("0", 40),
			"critical: The commit of psr/log 3.0.0 changed, though its version did not", forged, true,
		},
		"second-hash":  {"npm11", "sha512-l4Sp", "sha512-" + forged + " $0", wrappy, forged, false},
		"cargo-layout": {"cargo", `checksum = "baf1de43`, `  checksum="` + forged, changed("cfg-if 1.0.0"), forged, true},
		"decoy-key": {
			"npm11",
			`"(sha512-l4Sp[^"]*)"`,
			`"sha512-` + forged + `", "Integrity": "$1"`,
			wrappy,
			forged,
			false,
		},

		"another-algorithm": {fixture: "npm11", pattern: "sha512-l4Sp", replacement: "sha384-" + forged + " $0"},
		"yarn-cache-key":    {fixture: "yarn4", pattern: "10c0/.{8}", replacement: "11c0/" + forged},
		"more-hashes":       {fixture: "requirements", pattern: "--hash=sha256:" + wheel, replacement: "--hash=sha256:00 $0"},
		"fewer-hashes":      {fixture: "pipenv", pattern: `,\s*"sha256:` + wheel + `\w*"`},
		"more-wheels": {
			fixture: "poetry", pattern: `\{file = "six-1.16.0-py2`,
			replacement: `{file = "six-1.16.0-cp313-none-any.whl", hash = "sha256:00"},` + "\n    $0",
		},
		"branch": {fixture: "composer", pattern: "1{40}", replacement: strings.Repeat("2", 40)},
	})
}

func TestAPackageThatComesFromElsewhere(t *testing.T) {
	const (
		mirror      = "https://ci:hunter2@mirror.example/hunter2"
		wrappy      = `https://registry.npmjs.org/wrappy/-/wrappy-1.0.2.tgz`
		pnpmWrappy  = `(sha512-l4Sp[^}]*)\}`
		cratesIndex = `registry\+https://github.com/rust-lang/crates.io-index`
	)
	one := func(name, place string) string { return "major: " + name + " now comes from " + place }
	all := func(n int) string { return fmt.Sprintf("major: %d packages now come from mirror.example", n) }
	const host, repository = "mirror.example", "a repository on github.com"
	try(t, map[string]edit{
		"npm":        {"npm11", wrappy, mirror + "/wrappy/-/wrappy-1.0.2.tgz?k=hunter2", one("wrappy", host), host, false},
		"npm-mirror": {"npm11", "https://registry.npmjs.org", mirror, all(4), host, false},
		"npm-git": {
			"npm11",
			wrappy,
			"git+ssh://git@github.com:a/wrappy.git#1a2b",
			one("wrappy", repository),
			"git+",
			false,
		},
		"npm6-git": {
			"npm6", `"1.0.2",\s*"resolved": "[^"]*"`, `"github:a/wrappy#1a2b"`,
			one("wrappy", repository), "github:", false,
		},
		"npm-other-package": {
			"npm11", wrappy, "https://registry.npmjs.org/@a/wrappy/-/wrappy-1.0.2.tgz",
			one("wrappy", "an archive on registry.npmjs.org"), "@a", false,
		},
		"npm-look-alike": {"npm11", "npmjs.org/wrappy", "npmjs.org@mirror.example/wrappy", one("wrappy", host), host, false},
		"npm-backslash": {
			"npm11", "registry.npmjs.org/wrappy", `mirror.example\\@registry.npmjs.org/wrappy`,
			one("wrappy", host), host, false,
		},
		"npm-new-version": {
			"npm11", `(?s)"1.0.2",(\s*"resolved": ")[^"]*`, `"1.0.3",${1}` + mirror + "/x.tgz",
			one("wrappy", "an archive on "+host), host, false,
		},
		"slash-in-password": {
			"yarn1", "https://registry.npmjs.org/wrappy", "https://ci:hunter2/x@mirror.example/wrappy",
			one("wrappy", "an unknown host"), host, false,
		},
		"pnpm": {
			"pnpm9",
			pnpmWrappy,
			"$1, tarball: " + mirror + "/wrappy/-/wrappy-1.0.2.tgz}",
			one("wrappy", host),
			host,
			false,
		},
		"pnpm-git": {
			"pnpm9", `wrappy@1.0.2:\n    resolution: .*`, "wrappy@https://codeload.github.com/a/wrappy/tar.gz/1a:\n" +
				"    resolution: {tarball: https://codeload.github.com/a/wrappy/tar.gz/1a}\n    version: 1.0.2",
			one("wrappy", repository), "codeload", false,
		},
		"yarn1": {"yarn1", "https://registry.npmjs.org", mirror, all(4), host, false},
		"yarn4-git": {
			"yarn4", `resolution: "wrappy@npm:1.0.2"`, `resolution: "wrappy@https://github.com/a/w.git#commit=1a"`,
			one("wrappy", repository), "github", false,
		},
		"yarn4-archive": {
			"yarn4", `(resolution: "wrappy@npm:1.0.2)"`,
			`$1::__archiveUrl=https%3A%2F%2Fhunter2%40mirror.example%2Fwrappy%2F-%2Fwrappy-1.0.2.tgz"`,
			one("wrappy", host), host, false,
		},
		"go": {
			"gomod", `\n\)`, "\n)\n\nreplace github.com/google/uuid => mirror.example/uuid v1.6.0",
			one("github.com/google/uuid", host), "replace", false,
		},
		"cargo-mirror": {"cargo", cratesIndex, "sparse+" + mirror, all(4), host, false},
		"cargo-git": {
			"cargo", `(1.0.18"\nsource = ").*\n.*`, `${1}git+https://github.com/a/ryu#1a"`,
			one("ryu", repository), "git+", false,
		},
		"poetry": {
			"poetry", `\[metadata\]`, "[package.source]\ntype = \"legacy\"\nurl = \"" + mirror + "\"\n\n$0",
			one("typing-extensions", host), host, true,
		},
		"uv-mirror": {"uv", `https://(pypi.org|files.pythonhosted.org)`, mirror, all(4), host, false},
		"uv-wheel": {
			"uv", `https://files.pythonhosted.org(\S*/six-1.16.0-py2)`, mirror + "$1",
			"major: six can now come from " + host, host, false,
		},
		"pipenv": {"pipenv", "https://pypi.org", mirror, all(4), host, true},
		"pip-index": {
			"requirements",
			`(?m)^idna==`,
			"--index-url https://$${USER}:hunter2@mirror.example\n$0",
			all(4),
			host,
			false,
		},
		"pip-extra": {
			"requirements", `(?m)^idna==`, "--extra-index-url=" + mirror + "\n$0",
			"major: 4 packages can now come from " + host, host, false,
		},
		"pip-git": {
			"requirements",
			`six==1.16.0`,
			"six @ git+https://hunter2@github.com/a/six",
			one("six", repository),
			"git+",
			false,
		},
		"pip-egg": {
			"requirements",
			`six==1.16.0`,
			"-e git+https://github.com/a/six#egg=Six",
			one("Six", repository),
			"git+",
			false,
		},
		"gems":     {"gems", "https://rubygems.org", mirror, all(4), host, false},
		"composer": {"composer", "https://api.github.com/repos/psr/log", mirror, one("psr/log", host), host, true},
		"gems-git": {
			"gems", `(?s)^(.*)    rake \(13.1.0\)\n`,
			"GIT\n  remote: git@github.com:a/rake.git\n  revision: 1a\n  specs:\n    rake (13.1.0)\n\n$1",
			one("rake", repository), "remote", true,
		},

		"yarn-alias":    {fixture: "yarn1", pattern: "registry.npmjs.org", replacement: "Registry.Yarnpkg.com:443"},
		"no-addresses":  {fixture: "npm11", pattern: `\s*"resolved": .*`},
		"cargo-sparse":  {fixture: "cargo", pattern: cratesIndex, replacement: "sparse+https://index.crates.io/"},
		"pypi-alias":    {fixture: "pipenv", pattern: "pypi.org", replacement: "pypi.python.org"},
		"pip-says-pypi": {fixture: "requirements", pattern: `(?m)^idna==`, replacement: "-i https://pypi.org/simple\n$0"},
		"go-folder":     {fixture: "gomod", pattern: `\n\)`, replacement: "\n)\n\nreplace github.com/google/uuid => ../uuid"},
	})
}

func TestBunsOrigins(t *testing.T) {
	t.Parallel()
	const entry = `"wrappy@1.0.2", "",`
	try(t, map[string]edit{
		"mirror": {
			"bun", entry, `"wrappy@1.0.2", "https://npm.example/wrappy/-/wrappy-1.0.2.tgz",`,
			"major: wrappy now comes from npm.example", "wrappy", false,
		},
		"public": {"bun", entry, `"wrappy@1.0.2", "https://registry.npmjs.org/wrappy/-/wrappy-1.0.2.tgz",`, "", "", false},
		"git": {
			"bun", entry, `"wrappy@github:someone/wrappy#abcdef1",`,
			"major: wrappy now comes from a repository on github.com", "wrappy", false,
		},
	})
}
