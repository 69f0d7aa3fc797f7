//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// endWithChildren makes cancelling cmd end the programs that it started too,
// such as the one that holds a fetch's connection. Git removes its lock files
// on SIGTERM.
func endWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
