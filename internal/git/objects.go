package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"sotto/models"
)

const readTimeout = time.Minute

// To callers, errMissing is fs.ErrNotExist.
var errMissing = fmt.Errorf("%w", fs.ErrNotExist)

// A folderError says that a name leads to a tree. To callers, it is fs.ErrNotExist.
type folderError struct {
	// tree is the object's name, and entries its content as git stores it.
	tree, entries string
}

func (folderError) Error() string { return fs.ErrNotExist.Error() }
func (folderError) Unwrap() error { return fs.ErrNotExist }

// An objectReader reads files through one long-lived git process, which it
// starts when needed.
type objectReader struct {
	git runner

	mu     sync.Mutex
	closed bool
	batch  *batch
}

type batch struct {
	cmd    *exec.Cmd
	stop   context.CancelFunc
	in     io.Writer
	out    *bufio.Reader
	stderr tailBuffer
}

// read returns the blob that a name such as "TREE:PATH" leads to.
func (o *objectReader) read(ctx context.Context, name string) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return nil, fs.ErrClosed
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if err := o.start(ctx); err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, o.batch.stop)
	content, err := o.batch.ask(name)
	if keep() && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return content, err
	}
	message := o.end()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, models.ErrTooLarge), message == "":
		return nil, err
	default:
		return nil, fmt.Errorf("git cat-file: %s", message)
	}
}

func (o *objectReader) start(ctx context.Context) error {
	if o.batch != nil || ctx.Err() != nil {
		return ctx.Err()
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	b := &batch{cmd: o.git.command(life, "cat-file", "--batch", "--follow-symlinks"), stop: stop}
	b.cmd.Stderr = &b.stderr
	in, inErr := b.cmd.StdinPipe()
	out, outErr := b.cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = b.cmd.Start()
	}
	if err != nil {
		stop()
		return startError(err)
	}
	b.in, b.out, o.batch = in, bufio.NewReader(out), b
	return nil
}

// end stops the process, if there is one, and returns what it complained of.
func (o *objectReader) end() string {
	b := o.batch
	if b == nil {
		return ""
	}
	o.batch = nil
	b.stop()
	_ = b.cmd.Wait() // It reports the signal that was just sent.
	return b.stderr.String()
}

func (o *objectReader) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.end()
}

// ask makes one request. The answer is "NAME missing", or else a line that ends
// "KIND SIZE" and then that many bytes. After any error but fs.ErrNotExist, the
// process is of no more use.
func (b *batch) ask(name string) ([]byte, error) {
	if _, err := io.WriteString(b.in, name+"\n"); err != nil {
		return nil, err
	}
	header, err := b.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(header)
	if len(fields) < 2 {
		return nil, fmt.Errorf("unexpected answer from git: %q", header)
	}
	size, err := strconv.Atoi(fields[len(fields)-1])
	if err != nil {
		return nil, errMissing
	}
	if size > maxFileBytes {
		return nil, models.ErrTooLarge
	}
	content := make([]byte, size+1)
	if _, err := io.ReadFull(b.out, content); err != nil {
		return nil, err
	}
	switch fields[len(fields)-2] {
	case "blob":
		return content[:size], nil
	case "tree":
		return nil, folderError{tree: fields[0], entries: string(content)}
	default:
		return nil, fs.ErrNotExist
	}
}
