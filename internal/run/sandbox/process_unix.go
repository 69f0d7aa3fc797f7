//go:build unix && !linux

package sandbox

import "syscall"

func newSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// kill reports whether there was anything to kill.
func (j *job) kill() bool { return syscall.Kill(-j.leader.Pid, syscall.SIGKILL) == nil }
