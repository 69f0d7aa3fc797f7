package dependencies

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

// database writes a record for each line of "ID ECOSYSTEM NAME FIXED RATING ALIAS", and returns the folder.
func database(t *testing.T, lines ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, line := range lines {
		f := strings.Fields(line)
		record := fmt.Sprintf(`{"id": %q, "summary": "A flaw", "aliases": [%q], "database_specific": {"severity": %q},
			"affected": [{"package": {"ecosystem": %q, "name": %q},
			"ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": %q}]}]}]}`,
			f[0], f[5], f[4], f[1], f[2], f[3])
		expect.NoError(t, os.WriteFile(filepath.Join(dir, f[0]+".json"), []byte(record), 0o600))
	}
	return dir
}

func TestANewVersionWithAnAdvisory(t *testing.T) {
	npm, npmAfter := fixture(t, "npm11")
	mod, modAfter := fixture(t, "gomod")
	after := files{
		"package-lock.json": npmAfter, "go.mod": modAfter, "a/requirements.txt": "moved==1.0\nidna==3.7\n",
		"b/requirements.txt": "Py_YAML==5.3\nfork @ git+https://github.com/a/fork\ntypo==1.0\n",
	}
	in := input(t, files{
		"package-lock.json": npm, "go.mod": mod, "a/requirements.txt": "idna==3.6\n", "b/requirements.txt": "moved==1.0\n",
	}, after)
	in.Settings.OSVDir = database(
		t,
		"GHSA-1 PyPI py-yaml 5.4 CRITICAL CVE-1",
		"PYSEC-1 PyPI py.yaml 5.3.1 none CVE-1",
		"GHSA-2 PyPI py-yaml 5.10 LOW CVE-2",
		"GHSA-3 npm @types/ms 1.0.0 HIGH CVE-3",
		"GHSA-4 npm inherits 3.0.0 HIGH CVE-4",
		"MAL-5 PyPI typo 9 none X-5",
		"GO-6 Go github.com/dustin/go-humanize 1.1.1 none CVE-6",
		// These versions are not new, are fixed, only moved to another file, or are not the registry's.
		"GHSA-7 npm wrappy 9.0.0 HIGH CVE-7",
		"GHSA-8 PyPI idna 3.7 HIGH CVE-8",
		"GHSA-9 PyPI moved 9 HIGH CVE-9",
		"GHSA-10 PyPI fork 9 HIGH CVE-10",
	)
	result := run(t, in)
	expect.Equal(t, "findings", titles(result.Findings), `blocker: typo 1.0 is known to be malicious, MAL-5
critical: Py_YAML 5.3 has 2 known advisories
major: github.com/dustin/go-humanize v1.1.0 has a known advisory, GO-6
major: @types/ms 0.7.34 has a known advisory, GHSA-3
minor: inherits 2.0.4 has a known advisory, GHSA-4`)
	expect.Equal(t, "warnings and gaps", fmt.Sprint(result.Warnings, result.Gaps), "[] []")
	for i, want := range []string{
		"typo==1.0", "Py_YAML==5.3", "go-humanize v1.1.0", `"version": "0.7.34"`, `"version": "2.0.4"`,
	} {
		f := result.Findings[i]
		expect.Contains(t, lineOf(f, after[f.Path]), want)
	}
	yaml := result.Findings[1]
	expect.Equal(t, "evidence", yaml.Evidence,
		"GHSA-1 (also CVE-1, PYSEC-1; critical): A flaw.\nGHSA-2 (also CVE-2; low): A flaw.")
	expect.Equal(t, "fix", yaml.Fix, "Use version 5.10 or later.")
	expect.Contains(t, result.Findings[4].Evidence, "The version that this one replaces had it too.")
	expect.Equal(t, "findings in a patch", run(t, asPatch(in)).Findings, result.Findings)
}

func TestADatabaseThatCannotAnswer(t *testing.T) {
	in := input(t, files{"requirements.txt": "six==1.15.0\n"}, files{"requirements.txt": "six==1.16.0\n"})
	damaged := database(t, "GHSA-1 PyPI six 2 HIGH CVE-1")
	expect.NoError(t, os.WriteFile(filepath.Join(damaged, "all.zip"), []byte("PK"), 0o600))
	for dir, findings := range map[string]int{filepath.Join(t.TempDir(), "missing"): 0, t.TempDir(): 0, damaged: 1} {
		in.Settings.OSVDir = dir
		result := run(t, in)
		expect.Equal(t, "gaps and findings", []int{len(result.Gaps), len(result.Findings)}, []int{1, findings})
		expect.Contains(t, fmt.Sprint(result.Notices), dir)
		if strings.Contains(fmt.Sprint(result.Gaps), dir) {
			t.Errorf("a gap, which is posted, names the operator's folder: %v", result.Gaps)
		}
	}

	in.Settings.OSVDir = database(t, "GHSA-1 npm six 2 HIGH CVE-1")
	result := run(t, in)
	expect.Equal(t, "warnings and gaps", fmt.Sprint(result.Warnings, result.Gaps),
		"[The advisory database has nothing for PyPI, so its new versions were not looked up.] []")
}

func TestAVersionThatIsNotLookedUpKeepsOnlyItsOwnFindingOpen(t *testing.T) {
	in := input(t, files{"requirements.txt": "six==1.15.0\n"}, files{"requirements.txt": "six==1.16.0\n"})
	in.Settings.OSVDir = database(t, "GHSA-1 PyPI six 2 HIGH CVE-1")
	key := run(t, in).Findings[0].Key
	for _, dir := range []string{"", database(t, "GHSA-1 npm six 2 HIGH CVE-1")} {
		in.Settings.OSVDir = dir
		result := run(t, in)
		expect.Equal(t, "unread", result.Unread, []string{key})
		expect.Equal(t, "partial", result.Partial, false)
	}
}
