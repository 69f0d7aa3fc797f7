//go:build !linux

package realpostgres

import (
	"errors"
	"os"
	"syscall"
)

// chooseAccount keeps the caller's: only Linux can tie a process to its parent, or lend root's files to another user.
func chooseAccount(_, _ string) (*syscall.SysProcAttr, error) {
	if os.Geteuid() == 0 {
		return nil, errors.New("it does not run as root; run the tests as an ordinary user")
	}
	return &syscall.SysProcAttr{}, nil
}
