package process

import (
	"os/exec"
	"syscall"
)

// EndWithParent has the command sent a signal when this process ends, so that
// a test that crashes or times out leaves no server behind.
func EndWithParent(cmd *exec.Cmd, signal syscall.Signal) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: signal}
}
