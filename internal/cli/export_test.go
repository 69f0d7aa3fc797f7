package cli

import (
	"context"
	"io"
	"strings"
)

// Run is Main without a process of its own, and without its handling of signals.
func Run(ctx context.Context, args []string, getenv func(string) string, stdout, stderr io.Writer) int {
	a := &app{stdin: strings.NewReader(""), stdout: stdout, stderr: stderr, getenv: getenv}
	return a.run(ctx, args)
}
