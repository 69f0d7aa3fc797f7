package realgitea

import (
	"os/exec"
	"syscall"
)

// endWithParent keeps a test that crashes or times out from leaving a server behind.
func endWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
