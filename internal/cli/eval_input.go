package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"sotto/internal/config"
	"sotto/internal/eval"
	"sotto/internal/pipeline/engine"
	"sotto/internal/render"
)

const historyCases = 60

// cases loads what is to be measured, and saves it if asked to.
func (a *app) cases(ctx context.Context, o evalOptions, source string) (cases []eval.Case, err error) {
	if o.fromHistory {
		a.say("tracing fixes to the commits that caused them, which can take a few minutes")
		cases, err = eval.FromHistory(ctx, source, cmp.Or(o.limit, historyCases))
		if err != nil && !errors.As(err, &eval.HistoryError{}) {
			return nil, err
		}
	} else {
		cases, err = a.readCases(source)
	}
	if o.limit > 0 {
		cases = eval.Take(cases, o.limit)
	}
	if err == nil && o.calibrate {
		err = eval.CanCalibrate(cases)
	}
	if err != nil {
		return nil, usageErrorf("%s: %w", source, err)
	}
	if o.save == "" {
		return cases, nil
	}
	file, err := os.OpenFile(o.save, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, usageErrorf("--save: %w", err)
	}
	if err := errors.Join(eval.Write(file, cases), file.Close()); err != nil {
		os.Remove(o.save) // A part of the cases would pass for all of them.
		return nil, fmt.Errorf("--save: %w", err)
	}
	a.say("wrote %d cases to %s", len(cases), o.save)
	return cases, nil
}

func (a *app) readCases(source string) ([]eval.Case, error) {
	if source == "-" {
		return eval.Read(a.stdin, "")
	}
	file, err := os.Open(source)
	if err != nil && source == "textbook" {
		return eval.Textbook()
	} else if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return eval.Read(file, filepath.Dir(source))
}

// runner returns a runner that shows its progress. Call done afterwards.
func (a *app) runner(s config.Settings, noCache bool) (r eval.Runner, done func()) {
	memory, disk := &eval.MemoryCache{}, engine.Answers(s, "eval")
	r = eval.Runner{Answers: memory, Progress: a.evalProgress()}
	if noCache || disk == nil {
		return r, func() {}
	}
	memory.Disk = disk
	return r, func() {
		if err := disk.Err(); err != nil {
			a.say("answers were not kept, so this run cannot be resumed: %v", err)
		}
	}
}

// evalProgress redraws one line on a terminal. Elsewhere it writes one at most every few seconds.
func (a *app) evalProgress() func(stage string, done, total int, last eval.Result) {
	_, terminal := a.terminal(a.stderr)
	var shown time.Time
	// The estimate leaves out cases that were answered at once, from the cache.
	var spent time.Duration
	var asked, failed int
	before := time.Now()
	return func(stage string, done, total int, last eval.Result) {
		if done == 1 {
			spent, asked, failed = 0, 0, 0
		}
		if last.Cost.Asked() {
			spent += time.Since(before)
			asked++
		}
		before = time.Now()
		if last.Error != "" {
			failed++
		}
		line := fmt.Sprintf("%s: %d of %d", render.Plain(stage), done, total)
		if failed > 0 {
			line += fmt.Sprintf(", %d failed", failed)
		}
		if asked > 0 && done < total {
			left := spent / time.Duration(asked) * time.Duration(total-done)
			line += fmt.Sprintf(", about %s left", left.Round(time.Second))
		}
		switch {
		case terminal && done < total:
			fmt.Fprint(a.stderr, "\r\x1b[K", line)
		case terminal:
			fmt.Fprint(a.stderr, "\r\x1b[K", line, "\n")
		case done == total || time.Since(shown) > 5*time.Second:
			shown = time.Now()
			fmt.Fprintln(a.stderr, line)
		}
	}
}
