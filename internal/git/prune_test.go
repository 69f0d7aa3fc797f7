package git

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"sotto/internal/testbed/expect"
)

func TestPruneGoesByAgeThenSizeAndLeavesWhatIsOpen(t *testing.T) {
	cache := t.TempDir()
	for name, days := range map[string]int{"new": 1, "middle": 2, "open": 3, "old": 30} {
		dir := filepath.Join(cache, name+".git")
		inUse, err := markInUse(dir)
		expect.NoError(t, err)
		t.Cleanup(func() { inUse.Close() })
		if name != "open" {
			inUse.Close()
		}
		expect.NoError(t, os.WriteFile(filepath.Join(dir, "pack"), make([]byte, 1<<20), 0o600))
		expect.NoError(t, os.Chtimes(dir+useSuffix, time.Time{}, time.Now().AddDate(0, 0, -days)))
	}
	left := func(maxBytes int64) (names []string) {
		expect.NoError(t, Prune(t.Context(), cache, 7*24*time.Hour, maxBytes))
		dirs, _ := filepath.Glob(filepath.Join(cache, "*.git"))
		for _, dir := range dirs {
			names = append(names, filepath.Base(dir))
		}
		return names
	}
	expect.Equal(t, "by age", left(100<<20), []string{"middle.git", "new.git", "open.git"})
	expect.Equal(t, "by size", left(5<<19), []string{"new.git", "open.git"})
}
