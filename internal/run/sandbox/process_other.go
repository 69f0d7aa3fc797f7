//go:build !linux

package sandbox

func syscallFilter() []byte { return nil }

// memoryCheck never finds the job over its limit: memory is measured only on Linux.
func (job) memoryCheck() func(int, int64) bool { return func(int, int64) bool { return false } }
