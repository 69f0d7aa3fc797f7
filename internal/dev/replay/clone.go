package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"sotto/models"
)

// A clone is a temporary repository that borrows the objects of the one that is measured.
type clone struct{ sotto, source, dir string }

func newClone(ctx context.Context, sotto, source string) (*clone, error) {
	dir, err := os.MkdirTemp("", "sotto-replay-")
	if err != nil {
		return nil, err
	}
	if _, err := (&clone{}).git(ctx, "clone", "--quiet", "--shared", "--no-checkout", source, dir); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &clone{sotto, source, dir}, nil
}

func (c *clone) run(ctx context.Context, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = c.dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, &stderr)
	}
	return out, err
}

func (c *clone) git(ctx context.Context, args ...string) (string, error) {
	settings := []string{"-c", "user.name=Replay", "-c", "user.email=replay@example.com"}
	out, err := c.run(ctx, "git", append(settings, args...)...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// merged returns the commits on the first-parent line that have a parent, the newest first.
func (c *clone) merged(ctx context.Context) ([]string, error) {
	out, err := c.git(ctx, "rev-list", "--first-parent", "--min-parents=1", "HEAD")
	return strings.Fields(out), err
}

// review runs the default checks on one commit, against its first parent.
func (c *clone) review(ctx context.Context, commit string) (report models.Report, err error) {
	out, err := c.run(ctx, c.sotto, "review", "--no-model", "--format", "json", commit)
	if json.Unmarshal(out, &report) == nil {
		return report, nil // A finding or a gap may set the exit code.
	}
	return report, errors.Join(errors.New("no report"), err)
}

func printFindings(commit string, findings []models.Finding) {
	for _, f := range findings {
		fmt.Printf("  %.9s %s %s:%d %s: %s\n", commit, f.Source, f.Path, f.StartLine, f.Title, f.Evidence)
	}
}
