//go:build real && linux

package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"sotto/internal/testbed/expect"
)

func TestRealBasics(t *testing.T) { checkBasics(t, false) }

func TestRealFiles(t *testing.T) {
	home := write(t, t.TempDir(), map[string]string{
		"notes": "secret", "deps/lib": "shown", "deps/data/db": "secret", "deps/sotto.yaml": "secret",
		"project/bin/tsc": "#!/bin/sh\necho tool", "project/bin/deploy": "secret", "project/.env": "secret",
	})
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/project/bin:"+os.Getenv("PATH"))
	expect.NoError(t, os.Symlink(home+"/deps", home+"/alias"))
	b := open(t, Options{
		Mounts: []string{"~/alias", "~/deps:vendor"}, Hidden: []string{home + "/deps/data", home + "/deps/sotto.yaml"},
	})
	expect.NoError(t, os.Symlink(home+"/notes", b.opts.Tree+"/link"))
	expect.Equal(t, "shown", run(t, b, "tsc; cat", home+"/alias/lib", "vendor/lib").Output, "tool\nshownshown")
	expect.Equal(t, "files with the secret", run(t, b, "grep -Rsl secret", home, ".").Output, "")

	for _, line := range []string{
		"echo x >vendor/lib", "echo x >" + home + "/deps/lib", "echo x >.git/config", "rmdir .git", "mv .git old",
	} {
		if run(t, b, line).Exit == 0 {
			t.Errorf("allowed: %s", line)
		}
	}
	run(t, b, "echo x >link; echo x >"+home+"/new; echo x >mine")
	notes, _ := os.ReadFile(home + "/notes")
	expect.Equal(t, "on the host", []any{
		string(notes), exists(home + "/new"), exists(b.opts.Tree + "/.git"), exists(b.opts.Tree + "/mine"),
	},
		[]any{"secret", false, false, true})

	expect.NoError(t, os.Symlink(home, b.opts.Tree+"/vendor"))
	if _, err := b.Run(t.Context(), Command{Line: "true"}); err == nil {
		t.Error("mounted on a link")
	}
}

func TestRealNetworkAndPrivileges(t *testing.T) {
	confined, unconfined := open(t, Options{}), open(t, Options{Unconfined: true})
	const dial = `python3 -c 'import socket, sys
a = sys.argv[1]
if a.isdigit(): socket.create_connection(("127.0.0.1", int(a)))
else: socket.socket(socket.AF_UNIX).connect(a.replace("@", "\0"))'`
	for address, network := range map[string]string{
		"127.0.0.1:0": "tcp", "@" + rand.Text(): "unix", t.TempDir() + "/s": "unix",
	} {
		listener, err := net.Listen(network, address)
		expect.NoError(t, err)
		defer listener.Close()
		address = strings.TrimPrefix(listener.Addr().String(), "127.0.0.1:")
		expect.Equal(t, address+", unconfined and confined", []int{
			run(t, unconfined, dial, address).Exit, run(t, confined, dial, address).Exit,
		}, []int{0, 1})
	}
	status := run(t, confined, "grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/self/status").Output
	expect.Equal(t, "status", status, "CapEff:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2\n")
	expect.Equal(t, "a nested user namespace", run(t, confined, "unshare -U true").Exit, 1)
}

func TestRealMemory(t *testing.T) {
	b := open(t, Options{MemoryMB: 100, Timeout: 30 * time.Second})
	const hold = `python3 -c 'import time; a = b"x" * (40 << 20); time.sleep(60)' & `
	for line, want := range map[string]string{
		strings.Repeat(hold, 3) + "wait":                                             "memory",
		"head -c 60M /dev/zero >/tmp/a; head -c 60M /dev/zero >/dev/shm/a; sleep 60": "memory",
		"go version && node -e 'setTimeout(() => {}, 300)'":                          "",
	} {
		result := run(t, b, line)
		if result.Limit != want || want == "" && result.Exit != 0 {
			t.Errorf("%s: %+v", line, result)
		}
	}
}

// sleepers counts the processes that sleep for this many seconds, a number that is one test's own.
func sleepers(seconds string) (count int) {
	for _, path := range glob("/proc", "[0-9]*/cmdline") {
		if line, _ := os.ReadFile(path); string(line) == "sleep\x00"+seconds+"\x00" {
			count++
		}
	}
	return count
}

func TestRealChildrenEnd(t *testing.T) {
	if tree := os.Getenv("DOOMED_TREE"); tree != "" {
		run(t, open(t, Options{Tree: tree, Unconfined: os.Getenv("DOOMED_UNCONFINED") == "true"}), os.Getenv("DOOMED_LINE"))
		return
	}
	for i, unconfined := range []bool{false, true} {
		seconds := fmt.Sprintf("600.%d%d", i, os.Getpid())
		daemon := "(setsid sleep " + seconds + " >/dev/null 2>&1 &); "
		b := open(t, Options{Unconfined: unconfined})
		run(t, b, daemon+"sleep 0.2")
		expect.Equal(t, "after the command", sleepers(seconds), 0)

		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() {
			_, err := b.Run(ctx, Command{Line: daemon + "sleep " + seconds})
			done <- err
		}()
		expect.Eventually(t, "the children", func() bool { return sleepers(seconds) == 2 })
		cancel()
		expect.Equal(t, "after cancelling", []any{errors.Is(<-done, context.Canceled), sleepers(seconds)}, []any{true, 0})

		if unconfined {
			daemon = "sleep " + seconds + " & "
		}
		sotto := exec.Command(os.Args[0], "-test.run=^TestRealChildrenEnd$")
		sotto.Env = append(os.Environ(), "TMPDIR="+t.TempDir(), "DOOMED_TREE="+t.TempDir(),
			"DOOMED_UNCONFINED="+strconv.FormatBool(unconfined), "DOOMED_LINE="+daemon+"sleep "+seconds)
		expect.NoError(t, sotto.Start())
		expect.Eventually(t, "the children", func() bool { return sleepers(seconds) == 2 })
		expect.NoError(t, sotto.Process.Kill())
		_ = sotto.Wait()
		expect.Eventually(t, "the children to end with sotto", func() bool { return sleepers(seconds) == 0 })
	}
}

func TestRealSeededCache(t *testing.T) {
	seed := write(t, t.TempDir(), map[string]string{"entry": "old"})
	b := open(t, Options{Mounts: []string{seed}, Env: []string{"GOCACHE=" + seed}})
	want := ""
	if b.bwrap.overlays {
		want = "old"
	}
	t.Log("overlay:", b.bwrap.overlays)
	expect.Equal(t, "first run", run(t, b, `cd "$GOCACHE"; cat entry 2>/dev/null; printf new >entry`).Output, want)
	expect.Equal(t, "second run", run(t, b, `cat "$GOCACHE/entry"`).Output, "new")
	entry, _ := os.ReadFile(seed + "/entry")
	expect.Equal(t, "the seed", string(entry), "old")
}

func TestRealVirtualEnvironment(t *testing.T) {
	project := write(t, t.TempDir(), map[string]string{".env": "secret"})
	expect.NoError(t, exec.Command("python3", "-m", "venv", "--without-pip", project+"/.venv").Run())
	write(t, glob(project, ".venv/lib/python*/site-packages")[0], map[string]string{"dep.py": "print('found')"})
	t.Setenv("PATH", filepath.Join(project, ".venv/bin")+":"+os.Getenv("PATH"))
	expect.Equal(t, "output", run(t, open(t, Options{}), "python -m dep; ls -A", project).Output, "found\n.venv\n")
}
