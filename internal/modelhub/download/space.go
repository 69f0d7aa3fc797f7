package download

import (
	"errors"
	"fmt"
	"os"

	"github.com/ollama/ollama/format"
)

// ErrNoSpace reports a disk that is too full for the work ahead.
var ErrNoSpace = errors.New("not enough disk space")

// CheckSpace creates dir for its user alone, and returns [ErrNoSpace] unless its disk has need bytes free.
func CheckSpace(dir string, need int64) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	free, err := freeSpace(dir)
	if err != nil {
		return fmt.Errorf("measure the free space in %s: %w", dir, err)
	}
	if free < need {
		return fmt.Errorf("%w: this needs %s in %s, which has %s free",
			ErrNoSpace, format.HumanBytes(need), dir, format.HumanBytes(free))
	}
	return nil
}
