package realmodel

import (
	"os/exec"
	"syscall"
)

// endWithParent keeps a test that crashes or times out from leaving a server behind.
// The signal is one that lets Ollama stop its runners.
func endWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
}
