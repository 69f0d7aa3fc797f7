// Package fix turns review comments into commits that have passed the tests.
//
// The model only edits. Whether a test failed first, whether it passes now, and
// what a change may touch are settled here, by running and reading.
package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"text/template"

	"sotto/internal/config"
	"sotto/internal/fix/guard"
	"sotto/internal/fixrecord"
	"sotto/internal/git"
	"sotto/internal/run/sandbox"
	"sotto/internal/run/testrun"
	"sotto/review"
)

// ErrSetup is wrapped by what the user must mend before a fix can be tried.
var ErrSetup = errors.New("cannot fix")

// A Job is some comments on a commit.
type Job struct {
	Model      review.Model
	Settings   config.Settings
	Repository config.Repository
	Repo       *git.Repo
	// Base is the commit to fix, and Branch where the fixes are kept in Repo.
	Base, Branch string
	// Target is the commit that Base is to be merged into, or "".
	Target   string
	Comments []fixrecord.Comment
	// Remote, if set, gets the branch too.
	Remote *git.Remote
	// Plan stops the job once it has its tasks.
	Plan bool
	// Fresh leaves out what earlier runs committed.
	Fresh bool
	// Unconfined runs commands with no sandbox.
	Unconfined bool
	// Logf, if set, is told of each step. Its arguments may hold untrusted text.
	Logf func(format string, args ...any)
}

// A run is a Job under way.
type run struct {
	Job
	done     fixrecord.Record
	prompts  *template.Template
	commands config.Commands
	bench    *git.Workspace
	box      *sandbox.Box
	// start is the commit from which this run's changes are measured.
	start string
	// before is the whole suite's outcome at the bench's head.
	before    testrun.Outcome
	taskFiles []string
	reasons   map[string]string
}

// Run does the job. Beside an error, the record holds what was done until then.
// Its commits are kept for the next run, but not pushed.
func (j Job) Run(ctx context.Context) (fixrecord.Record, error) {
	r := &run{Job: j, prompts: newPrompts(), commands: j.Settings.CommandsFor(j.Repository), reasons: map[string]string{}}
	r.done = fixrecord.Record{
		Schema: 1, Kind: "fix", Model: j.Model.Info().Model, Base: j.Base, Branch: j.Branch,
		Failing: []string{}, Tasks: []fixrecord.Task{}, Refusals: []string{}, Flags: []string{},
	}
	err := r.all(ctx)
	return r.done, err
}

func (r *run) all(ctx context.Context) (err error) {
	if r.bench, err = r.Repo.Workspace(ctx, r.Base); err != nil {
		return err
	}
	if !r.Plan { // What cannot work should not be found out after the model's time is spent.
		if err := r.openSandbox(ctx); err != nil {
			return err
		}
		defer r.box.Close()
	}
	earlier, err := r.resume(ctx)
	if err != nil {
		return err
	}
	if err := r.plan(ctx, earlier); err != nil || r.Plan {
		return err
	}
	if r.done.Has(fixrecord.Planned) {
		err = r.work(ctx)
	}
	if err != nil {
		r.Remote, ctx = nil, context.WithoutCancel(ctx)
		err = errors.Join(err, r.bench.Reset(ctx, r.bench.Head))
	}
	return errors.Join(err, r.deliver(ctx, earlier))
}

func (r *run) openSandbox(ctx context.Context) (err error) {
	if r.commands.Test == "" {
		return fmt.Errorf("%w: no test command is set. %s", ErrSetup, testrun.AdviseCommands(ctx, r.bench))
	}
	r.box, err = sandbox.New(ctx, sandbox.OptionsFrom(r.Settings, r.bench.Dir(), r.Unconfined))
	if errors.Is(err, sandbox.ErrUnavailable) {
		return fmt.Errorf("%w: %w", ErrSetup, err)
	}
	return err
}

// work takes each task in turn, and then guards the whole.
func (r *run) work(ctx context.Context) error {
	if ready, err := r.prepare(ctx); err != nil || !ready {
		return err
	}
	r.start = r.bench.Head
	for i := range r.done.Tasks {
		if t := &r.done.Tasks[i]; t.State == fixrecord.Planned {
			r.logf("working on %s:%d", t.Comment.Path, t.Comment.Line)
			if err := r.attempt(ctx, t); err != nil {
				return err
			}
			r.logf("%s:%d is %s", t.Comment.Path, t.Comment.Line, t.State)
		}
	}
	verdict, err := r.guard(ctx, r.start)
	r.done.Refusals = append(r.done.Refusals, verdict.Refusals...)
	return err
}

// guard checks all that has changed since a commit.
func (r *run) guard(ctx context.Context, since string) (guard.Verdict, error) {
	diff, limits := r.bench.Since(since), r.Settings.Fix
	change, err := diff.Change(ctx)
	if err != nil {
		return guard.Verdict{}, err
	}
	return guard.Check(ctx, guard.Input{
		Files: change.Files, Source: diff, TaskFiles: r.taskFiles, Reasons: r.reasons,
	}, guard.Limits{
		Protected: slices.Concat(r.Repository.Fix.Protected, limits.Protected), FilePercent: limits.FilePercent,
		FileLines: limits.FileLines,
	})
}

func (j Job) logf(format string, args ...any) {
	if j.Logf != nil {
		j.Logf(format, args...)
	}
}
