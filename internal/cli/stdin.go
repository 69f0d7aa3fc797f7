package cli

import (
	"context"
	"io/fs"
	"os"
)

// An interruptible file gives up when its context ends. A read of standard
// input cannot be cancelled, so Ctrl-C would otherwise seem to do nothing.
type interruptible struct {
	ctx  context.Context
	file *os.File
}

// Stat lets a redirected file that is too large be refused unread.
func (i interruptible) Stat() (fs.FileInfo, error) { return i.file.Stat() }

func (i interruptible) Read(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	// A read that is abandoned may still end, and must not write to p then.
	buffer, done := make([]byte, len(p)), make(chan error, 1)
	go func() {
		n, err := i.file.Read(buffer)
		buffer = buffer[:n]
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, buffer), err
	case <-i.ctx.Done():
		return 0, i.ctx.Err()
	}
}
