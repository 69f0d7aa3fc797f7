//go:build !linux

package sandbox

import "syscall"

func ownMounts(*syscall.SysProcAttr) {}

func syscallFilter() []byte { return nil }

// gauges returns none: memory, disk space and processes are measured only on Linux.
func (*Box) gauges(*job, Options) []gauge { return nil }

func diskUse(...string) (int64, bool) { return 0, true }

func countsProcessesApart() bool { return false }

func clearOpaque(string) {}
