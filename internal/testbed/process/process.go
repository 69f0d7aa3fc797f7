// Package process starts the programs of the testbed's real servers, and waits until they are ready.
package process

import (
	"context"
	"errors"
	"net"
	"os/exec"
	"strconv"
	"time"
)

// FreePort returns a loopback port that nothing listens on.
func FreePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// Start starts a command, and returns a channel that is closed when it has exited.
func Start(cmd *exec.Cmd) (<-chan struct{}, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // A server ends by a signal, or by a fault that its log describes.
		close(exited)
	}()
	return exited, nil
}

// Await polls until ready returns true. It fails if exited is closed first, or the context ends.
func Await(ctx context.Context, exited <-chan struct{}, ready func() bool) error {
	for !ready() {
		select {
		case <-exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}
