package fix

import (
	"time"

	"sotto/internal/fix/record"
)

// Save is record.Save.
func Save(dataDir string, r record.Record, keep time.Duration) (path string, err error) {
	return record.Save(dataDir, r, keep)
}
