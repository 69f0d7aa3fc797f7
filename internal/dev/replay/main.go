// Replay measures the default checks on the history of real repositories. docs/measurements.md has the results.
//
//	replay quiet SOTTO CLONE...   review the last commits as they were merged, and print every finding
//	replay sharp SOTTO CLONE...   leave one file out of each of the last renames, and count those that are caught
//
// SOTTO is the program to measure. The clones are only read, and none of their code is run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
)

func main() {
	commits := flag.Int("commits", 0, "how many commits to take from each clone (200 for quiet, and 20 for sharp)")
	declaration := flag.Bool(
		"declaration",
		false,
		"for sharp, leave out the file with the declaration, and not one that uses it",
	)
	flag.Parse()
	if err := run(flag.Args(), *commits, *declaration); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(args []string, commits int, declaration bool) error {
	if len(args) < 3 || args[0] != "quiet" && args[0] != "sharp" {
		return errors.New("usage: replay [-commits N] [-declaration] quiet|sharp SOTTO CLONE [CLONE]")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for _, source := range args[2:] {
		c, err := newClone(ctx, args[1], source)
		if err != nil {
			return err
		}
		if args[0] == "quiet" {
			err = c.quiet(ctx, commits)
		} else {
			err = c.sharp(ctx, commits, declaration)
		}
		if err := errors.Join(err, os.RemoveAll(c.dir)); err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
	}
	return nil
}
