//go:build real && linux

package cli_test

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"sotto/forge"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakegithub"
	"sotto/internal/testbed/forgebed"
)

const smallDisk = 16 << 20

// startOnSmallDisk gives a server a tmpfs for its data and its cache, and returns the way to it from outside.
func (s *service) startOnSmallDisk() string {
	bwrap, err := exec.LookPath("bwrap")
	expect.NoError(s.tb, err)
	data, pidFile := filepath.Join(s.dir, "data"), filepath.Join(s.dir, "pid")
	s.env = append(s.env, "SOTTO_CACHE_DIR="+filepath.Join(data, "cache"))
	s.within = []string{
		bwrap, "--die-with-parent", "--dev-bind", "/", "/", "--size", strconv.Itoa(smallDisk), "--tmpfs", data,
		"sh", "-c", `echo $$ >"$0" && exec "$@"`, pidFile,
	}
	s.start()
	pid, err := os.ReadFile(pidFile)
	expect.NoError(s.tb, err)
	return filepath.Join("/proc", strings.TrimSpace(string(pid)), "root", data)
}

func TestAFullDiskIsSaidAndRecoveredFrom(t *testing.T) {
	bed, model := writableGitHub(t), newMarkedModel(t)
	s := newService(newShell(t, model.URL, bed.Env()...).with("SOTTO_JOB_LEASE=2s"))
	filler := filepath.Join(s.startOnSmallDisk(), "filler")
	ready := func(says string) {
		expect.Eventually(t, says, func() bool {
			_, answer := s.call(http.MethodGet, "/readyz", "")
			return strings.Contains(answer, says)
		})
	}
	ready(`"status":"ok"`)

	// The disk fills while one review is being posted, and another waits.
	posting, waiting, refused := openBuggy(bed), openBuggy(bed), openBuggy(bed)
	full := make(chan error, 1)
	bed.GitHub.Inject(fakegithub.Fault{Method: http.MethodPost, PathSuffix: "/reviews", Before: func() {
		s.poke(bed, waiting)
		full <- os.WriteFile(filler, make([]byte, smallDisk), 0o600)
	}})
	s.poke(bed, posting)
	expect.Equal(t, "the disk is full", errors.Is(<-full, syscall.ENOSPC), true)
	expect.Equal(t, "the answer to a delivery", s.poke(bed, refused), http.StatusServiceUnavailable)
	ready(`"disk":false`)
	code, _ := s.call(http.MethodGet, "/readyz", "")
	expect.Equal(t, "the status of /readyz", code, http.StatusServiceUnavailable)
	expect.Eventually(t, "a job that cannot end", func() bool { return strings.Contains(s.log(), "could not end a job") })

	expect.NoError(t, os.Remove(filler))
	ready(`"status":"ok"`)
	expect.Equal(t, "the answer to it again", s.poke(bed, refused), http.StatusAccepted)
	s.idle()
	for _, pr := range []forgebed.PR{posting, waiting, refused} {
		awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "1 finding")
		conversationOf(t, bed, pr).expect(t, 1, 1)
	}
}
