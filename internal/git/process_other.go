//go:build !unix

package git

import "os/exec"

// endWithChildren does nothing where there are no process groups. Git's
// children end when they find their pipes closed.
func endWithChildren(*exec.Cmd) {}
