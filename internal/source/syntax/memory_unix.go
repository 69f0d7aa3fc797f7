//go:build unix

package syntax

import (
	"context"

	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"
)

// withMemory has the instance that is started with the returned context keep its memory outside Go's heap, where it
// would be copied each time it grew. Only the pages that it touches take room, and release returns them at once.
func withMemory(ctx context.Context) (_ context.Context, release func()) {
	pages, err := unix.Mmap(-1, 0, maxMemory, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return ctx, func() {}
	}
	return experimental.WithMemoryAllocator(ctx, mapping(pages)), func() { _ = unix.Munmap(pages) }
}

// A mapping is as large as an instance's memory may grow.
type mapping []byte

func (m mapping) Allocate(_, _ uint64) experimental.LinearMemory { return m }
func (m mapping) Reallocate(size uint64) []byte                  { return m[:size] }
func (m mapping) Free()                                          {}
