package sandbox

import "syscall"

func newSession() *syscall.SysProcAttr { return nil }

// kill reports whether there was anything to kill.
func (j *job) kill() bool { return j.leader.Kill() == nil }
