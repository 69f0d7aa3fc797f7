package sandbox

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// The values of Result.Limit.
const (
	limitTime      = "time"
	limitOutput    = "output"
	limitMemory    = "memory"
	limitDisk      = "disk space"
	limitProcesses = "processes"
)

// A gauge measures one thing that a running command uses. Its function is safe for concurrent use.
type gauge struct {
	limit    string
	every    time.Duration
	exceeded func() bool
}

// sample reads each gauge again and again, so that a slow one delays no other, and sends the limit of any that is
// exceeded. It returns what stops that.
func sample(ctx context.Context, gauges []gauge, endings chan<- Result) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, g := range gauges {
		running.Go(func() {
			for pause := g.every; ; {
				select {
				case <-ctx.Done():
					return
				case <-time.After(pause):
				}
				start := time.Now()
				if g.exceeded() {
					endings <- Result{Limit: g.limit}
					return
				}
				// A reading that takes long, as of a large tree, must leave most of a core to the command.
				pause = min(max(g.every, 4*time.Since(start)), 20*g.every)
			}
		})
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// firstExceeded catches a command that went over a limit and ended between two samples.
func firstExceeded(gauges []gauge) string {
	for _, g := range gauges {
		if g.exceeded() {
			return g.limit
		}
	}
	return ""
}

// kernelLimits returns shell text that bounds how far a command can overshoot between two samples. The bounds are
// above the limits, so that it is a gauge that ends the command and gives the reason.
func (b *Box) kernelLimits(limits Options) string {
	const blocksPerMB = 2048
	text := fmt.Sprintf("ulimit -f %d 2>/dev/null; ", (int64(limits.DiskMB)+1)*blocksPerMB)
	if !b.opts.Unconfined && countsProcessesApart() { // The option is -p in dash. The kernel exempts root.
		text += fmt.Sprintf("{ ulimit -u %d || ulimit -p %[1]d; } 2>/dev/null; ", 2*limits.Processes)
	}
	return text
}
