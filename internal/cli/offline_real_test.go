//go:build real && linux

package cli_test

import (
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"unsafe"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

const isolatedVariable = "TESTBED_LOOPBACK_ONLY"

// Sotto, git and Ollama all start inside the namespace, and sotto's home is
// empty, so nothing that a review needs can have been downloaded.
func TestRealReviewWithLoopbackOnly(t *testing.T) {
	if os.Getenv(isolatedVariable) == "" {
		rerunIsolated(t)
		return
	}
	raiseLoopback(t)
	interfaces, err := net.Interfaces()
	expect.NoError(t, err)
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the namespace has a way out: %s", i.Name)
		}
	}

	repo, sh := gitrepo.New(t), realShell(t)
	repo.Write("mean.py", meanBefore)
	repo.Commit("Start")
	repo.Write("mean.py", meanAfter)
	sh.dir = repo.Dir

	// A plan counts with the built-in vocabulary, and a review with the model's.
	if plan := printed[models.Plan](sh.run(0, "review", "--plan", "--format", "json")); len(plan.Chunks) != 1 ||
		plan.Chunks[0].Tokens == 0 {
		t.Errorf("the plan is %+v", plan)
	}
	report := printed[models.Report](sh.run(0, "review", "--format", "json"))
	if !report.Complete || len(report.Files) != 1 || report.Files[0].Coverage != models.CoverageReviewed ||
		report.Usage.OutputTokens == 0 {
		t.Errorf("the report is %+v", report)
	}
}

// rerunIsolated runs the test again in a new network namespace. The user
// namespace around that lets anyone do so.
func rerunIsolated(t *testing.T) {
	program, err := os.Executable()
	expect.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("in a network namespace, which needs `unshare -Urn true` to work: %v\n%s", err, out)
	}
	expect.Contains(t, string(out), "--- PASS: "+t.Name())
}

func raiseLoopback(t *testing.T) {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM|syscall.SOCK_CLOEXEC, 0)
	expect.NoError(t, err)
	defer syscall.Close(socket)
	request := struct { // struct ifreq
		name  [syscall.IFNAMSIZ]byte
		flags uint16
		_     [22]byte
	}{name: [syscall.IFNAMSIZ]byte{'l', 'o'}, flags: syscall.IFF_UP}
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(socket), syscall.SIOCSIFFLAGS,
		uintptr(unsafe.Pointer(&request))); errno != 0 {
		t.Fatalf("bring loopback up: %v", errno)
	}
}
