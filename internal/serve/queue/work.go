package queue

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"sotto/internal/store"
)

const firstPause, longestPause = 2 * time.Second, 2 * time.Minute

// work is a River job. It never fails, so River never gives up on it. After a
// panic, which River logs, the lease lapses as after any crash.
func (q *Queue) work(ctx context.Context, job *river.Job[args]) error {
	task, ok, err := q.claim(ctx, job)
	if err != nil {
		q.Log.Warn("could not start a job", "job", job.Args.Name, "error", err)
		return river.JobSnooze(firstPause)
	} else if !ok {
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	nudged := make(chan struct{}, 1)
	task.Nudged, task.progress = nudged, new(atomic.Pointer[Progress])
	go q.renew(ctx, job, task, nudged, stop)
	result := q.Handler(ctx, task)
	pause, err := q.finish(ctx, job, task, result)
	if err != nil {
		q.Log.Warn("could not end a job, which will run again when its lease ends", "job", task.Name, "error", err)
	} else if pause > 0 {
		q.Log.Warn("job will be tried again", "job", task.Name, "in", pause.Round(time.Second).String(), "error", result)
		return river.JobSnooze(pause)
	}
	return nil
}

// owned makes a change to a job's work, unless that has passed to another job.
func (q *Queue) owned(
	ctx context.Context, job int64, name string, change func(context.Context, store.Tx, row) error,
) error {
	return q.store.Write(ctx, func(ctx context.Context, tx store.Tx) error {
		found, err := load(ctx, tx, `name = $1 AND job = $2`, name, job)
		if len(found) == 0 {
			return err
		}
		return change(ctx, tx, found[0])
	})
}

func (q *Queue) claim(ctx context.Context, job *river.Job[args]) (task Task, ok bool, err error) {
	err = q.owned(ctx, job.ID, job.Args.Name, func(ctx context.Context, tx store.Tx, r row) error {
		switch r.state {
		case running: // The lease decides who has it.
			return nil
		case delayed: // After an outage too, families take turns.
			return q.line(ctx, tx, r)
		}
		task, ok = Task{
			Name: r.name, Urgent: r.urgent && r.intent != cancelIntent, Failures: int(r.failures), Crashes: int(r.crashes),
			Cancelled: r.intent == cancelIntent, Retried: r.intent == retryIntent,
		}, true
		if r.failures > 0 {
			task.FailingFor = time.Duration(tx.Now-r.failingSince) * time.Millisecond
		}
		r.state, r.nudges, r.starts, r.lease = running, 0, tx.Now, tx.Now+q.Lease.Milliseconds()
		if err := r.save(ctx, tx); err != nil {
			return err
		}
		return q.admit(ctx, tx, r.family)
	})
	return task, ok, err
}

func (q *Queue) finish(
	ctx context.Context, job *river.Job[args], task Task, result error,
) (pause time.Duration, err error) {
	stopped := result != nil && ctx.Err() != nil
	err = q.owned(ctx, job.ID, task.Name, func(ctx context.Context, tx store.Tx, r row) error {
		task.note(&r)
		if result == nil && (task.Cancelled && r.intent == cancelIntent || task.Retried && r.intent == retryIntent) {
			r.intent = ""
		}
		switch {
		case stopped, r.intent == cancelIntent && !task.Cancelled:
		case errors.Is(result, ErrNotUrgent):
			r.urgent = r.nudges > 0 // It may have been a command this time.
		case result == nil && r.nudges == 0:
			return tx.Do(ctx, `DELETE FROM work WHERE name = $1`, r.name)
		case result == nil, errors.Is(result, ErrAgain):
			r.since, r.failures, r.crashes = tx.Now, 0, 0
		case r.nudges == 0:
			if r.failures == 0 {
				r.failingSince = tx.Now
			}
			pause = min(firstPause<<min(r.failures, 10), longestPause)
			pause -= rand.N(pause / 4)
			r.state, r.failures = delayed, r.failures+1
			r.starts, r.reason = tx.Now+pause.Milliseconds(), store.Truncate(result.Error())
			return r.save(ctx, tx)
		}
		return q.line(ctx, tx, r)
	})
	return pause, err
}
