package doctor

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"sotto/internal/config"
	"sotto/internal/testbed/expect"
)

func TestTheAdvisoryDatabase(t *testing.T) {
	dir, published := t.TempDir(), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	want := func(dir string, days int, pattern string) {
		t.Helper()
		c := checkAdvisories(t.Context(), config.Settings{OSVDir: dir}, published.AddDate(0, 0, days))
		wantChecks(t, []Check{c}, pattern)
	}
	want("", 0, "^skipped advisories: osv_dir is not set")
	want(dir, 0, "^fault advisories: .*holds no OSV records")

	const record = `{"id": "A", "modified": "2026-03-01T00:00:00Z",
		"affected": [{"package": {"ecosystem": "PyPI", "name": "a"}, "versions": ["1"]}]}`
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "A.json"), []byte(record), 0o600))
	want(dir, 1, "^ok advisories: .* has 1 for PyPI, and the newest is of 2026-03-01")
	want(dir, 31, "^warning advisories: .*download the database again")

	expect.NoError(t, os.WriteFile(filepath.Join(dir, "all.zip"), []byte("<html>"), 0o600))
	want(dir, 1, "^fault advisories: .*all.zip: zip: not a valid zip file")
}
