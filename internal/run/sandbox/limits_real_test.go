//go:build real && linux

package sandbox

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"sotto/internal/testbed/expect"
)

func TestRealDiskLimit(t *testing.T) {
	t.Parallel()
	const six = "head -c 6M /dev/zero >"
	for _, unconfined := range []bool{false, true} {
		b := open(t, Options{DiskMB: 16, Timeout: 30 * time.Second, Unconfined: unconfined})
		for _, line := range []string{
			six + "a; " + six + `"$HOME/a"; ` + six + `"$TMPDIR/a"`,
			"head -c 100M /dev/zero >big; sleep 60",
			`head -c 100M /dev/zero >"$TMPDIR/big"`,
			"exec 7>x 8>y 9>z; rm x y z; " + six + "&7; " + six + "&8; " + six + "&9; sleep 60",
			`cd; seq 5000 | xargs touch`,
		} {
			result := run(t, b, line)
			expect.Equal(t, line, result.Ending(), "was stopped at the limit on disk space")
			used, _ := diskUse(b.homeFolders()...)
			expect.Equal(t, "the home folder is as it was", used, b.homeStart)
		}
		if size, _ := diskUse(b.opts.Tree + "/big"); size > 18<<20 {
			t.Errorf("one file reached %d bytes", size)
		}
		expect.Equal(t, "the next command", run(t, b, six+"b").Exit, 0)
	}
}

func TestRealProcessLimit(t *testing.T) {
	t.Parallel()
	for i, unconfined := range []bool{false, true} {
		b := open(t, Options{Processes: 30, Timeout: 30 * time.Second, Unconfined: unconfined})
		seconds := fmt.Sprintf("601.%d%d", i, os.Getpid())
		start := func(n int) string { return strings.Repeat("sleep "+seconds+" & ", n) }
		for line, want := range map[string]string{
			start(10):           "",
			start(40):           "processes",
			start(200) + "wait": "processes",
			`python3 -c 'import threading, time
for _ in range(50): threading.Thread(target=time.sleep, args=[60]).start()'`: "processes",
		} {
			expect.Equal(t, line[:20], run(t, b, line).Limit, want)
			expect.Equal(t, "left running", sleepers(seconds), 0)
		}
	}
}
