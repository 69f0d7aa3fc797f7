package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"sotto/internal/secret"
)

// supervisor runs a command beside a watchdog. Descriptor 3 is a pipe whose other end only sotto holds, so
// the watchdog ends the process group however sotto dies. The last exit keeps the shell from replacing itself.
const supervisor = `( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); /bin/sh -c "$@" 3<&-; exit`

const (
	sampleEvery = 100 * time.Millisecond
	killTimeout = 5 * time.Second // for killed processes to go
	exitKilled  = 137
)

// A job is a running command with all that it started.
type job struct {
	leader   *os.Process
	confined bool
	mark     string   // in the environment, by which a child that left the session is still known
	folders  []string // the host's folders that it can write in
}

// execute runs the shell with arguments, within the limits of the options given.
func (b *Box) execute(ctx context.Context, arguments, env []string, limits Options) (Result, error) {
	// A child is signalled when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	j := job{confined: !b.opts.Unconfined, mark: "SOTTO_RUN=" + rand.Text(), folders: []string{b.opts.Tree, b.scratch}}
	cmd, held, err := b.command(arguments)
	defer func() {
		for _, file := range held {
			file.Close()
		}
	}()
	if err != nil {
		return Result{}, fmt.Errorf("set up the command: %w", err)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return Result{}, fmt.Errorf("set up the command: %w", err)
	}
	defer reader.Close()
	cmd.Env = merge(env, []string{j.mark})
	cmd.Stdout, cmd.Stderr = writer, writer
	memory := j.memoryCheck()
	err = cmd.Start()
	writer.Close()
	if err != nil {
		return Result{}, fmt.Errorf("start the command: %w", err)
	}
	j.leader = cmd.Process

	var output bytes.Buffer
	maxOutput := int64(limits.OutputKB) << 10
	full, drained, exited := make(chan struct{}), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(drained)
		if _, err := io.CopyN(&output, reader, maxOutput+1); err == nil {
			close(full)
			_, _ = io.Copy(io.Discard, reader) // or the shell would block as it reports the kill
		}
	}()
	go func() {
		defer close(exited)
		_ = cmd.Wait() // the status is read below
	}()
	limit := watch(ctx, limits.Timeout, exited, full, func() bool {
		return memory(j.leader.Pid, int64(limits.MemoryMB)<<20)
	})
	j.end(exited)
	_ = reader.SetReadDeadline(time.Now().Add(killTimeout)) // in case an unconfined child got away with the pipe
	<-drained
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	if int64(output.Len()) > maxOutput {
		const longestSecret = 4 << 10 // The cut must not leave a part of one.
		keep := max(0, int(maxOutput)-longestSecret)
		end := secret.TrimLastWord(string(output.Bytes()[keep:maxOutput]))
		output.Truncate(keep)
		output.WriteString(end)
		limit = "output"
	}
	result := Result{Exit: cmd.ProcessState.ExitCode(), Output: b.cleanOutput(output.String()), Limit: limit}
	if limit != "" || result.Exit < 0 {
		result.Exit = exitKilled
	}
	return result, nil
}

// command also returns the files to close when the command has ended.
func (b *Box) command(arguments []string) (cmd *exec.Cmd, held []*os.File, err error) {
	watchdogEnd, ownEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	held = []*os.File{ownEnd, watchdogEnd}
	argv := append([]string{"/bin/sh", "-c", supervisor, "sh"}, arguments...)
	dir := b.opts.Tree
	if !b.opts.Unconfined {
		start := b.bwrapArguments()
		if program := syscallFilter(); program != nil {
			reader, writer, err := os.Pipe()
			if err != nil {
				return nil, held, err
			}
			held = append(held, reader)
			_, err = writer.Write(program)
			if err = errors.Join(err, writer.Close()); err != nil {
				return nil, held, err
			}
			start = append(start, "--seccomp", "4")
		}
		argv = append(start, argv...)
		dir = "/"
	}
	cmd = exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.ExtraFiles = held[1:]
	cmd.SysProcAttr = newSession()
	return cmd, held, nil
}

// watch waits for the command or ctx to end, or returns the limit that is reached first.
func watch(ctx context.Context, timeout time.Duration, exited, full <-chan struct{}, overMemory func() bool) string {
	deadline, samples := time.After(timeout), time.Tick(sampleEvery)
	for {
		select {
		case <-exited:
			return ""
		case <-ctx.Done():
			return ""
		case <-deadline:
			return "time"
		case <-full:
			return "output"
		case <-samples:
			if overMemory() {
				return "memory"
			}
		}
	}
}

// end kills the job's processes, and returns when none is left. Bubblewrap itself is killed only as a last resort,
// because its own exit shows that the others are gone.
func (j job) end(exited <-chan struct{}) {
	for deadline := time.Now().Add(killTimeout); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		select {
		case <-exited:
			if j.confined || !j.kill() {
				return
			}
		default:
			j.kill()
			if !j.confined {
				_ = j.leader.Kill() // it may have gone by now
			}
		}
	}
	_ = j.leader.Kill() // it may have gone by now
	<-exited
}

func (b *Box) cleanOutput(output string) string {
	tree, _, _ := b.inside()
	output = strings.NewReplacer("file://"+tree+"/", "", tree+"/", "", tree, ".", "\x00", "").Replace(output)
	return cmp.Or(b.opts.Secrets, new(secret.Masker)).Mask(strings.ToValidUTF8(output, "\uFFFD"))
}
