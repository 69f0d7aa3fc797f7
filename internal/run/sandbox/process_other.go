//go:build !linux

package sandbox

func syscallFilter() []byte { return nil }

// meter never finds the job over its limit: memory is measured only on Linux.
func (job) meter() func(int, int64) bool { return func(int, int64) bool { return false } }
