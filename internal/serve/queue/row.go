package queue

import (
	"context"

	"github.com/riverqueue/river"

	"sotto/internal/store"
)

// The states of a piece of work. One that is done has no row.
const (
	// waiting is behind another of its family, and has no job yet.
	waiting = "waiting"
	queued  = "queued"
	running = "running"
	// delayed is pausing after a failure.
	delayed = "delayed"
)

// A row is a piece of work.
type row struct {
	name, family, state string
	urgent              bool
	// job is the one River job that may run it. Any other finds nothing to do.
	job   int64
	since int64
	// nudges counts the times that it was added during this run.
	nudges                          int64
	lease                           int64
	failures, failingSince, crashes int64
	intent                          string
	// These are for Items.
	starts           int64
	reason, progress string
}

// args are a River job's.
type args struct {
	Name string `json:"name"`
}

func (args) Kind() string { return "work" }

func load(ctx context.Context, from store.Querier, where string, values ...any) ([]row, error) {
	return store.Select(ctx, from, func(r *row) []any {
		return []any{
			&r.name, &r.family, &r.state, &r.urgent, &r.job, &r.since, &r.nudges, &r.lease, &r.failures, &r.failingSince,
			&r.crashes,
			&r.intent, &r.starts, &r.reason, &r.progress,
		}
	}, `SELECT name, family, state, urgent, job, since, nudges, lease, failures, failing_since, crashes,
		intent, starts, reason, progress FROM work WHERE `+where, values...)
}

func (r row) save(ctx context.Context, tx store.Tx) error {
	return tx.Do(
		ctx,
		`INSERT INTO work VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) ON CONFLICT (name) DO UPDATE
		SET state = $3, urgent = $4, job = $5, since = $6, nudges = $7, lease = $8, failures = $9, failing_since = $10, crashes = $11,
		intent = $12, starts = $13, reason = $14, progress = $15`,
		r.name,
		r.family,
		r.state,
		r.urgent,
		r.job,
		r.since,
		r.nudges,
		r.lease,
		r.failures,
		r.failingSince,
		r.crashes,
		r.intent,
		r.starts,
		r.reason,
		r.progress,
	)
}

// shown is a state as people see it, to whom a place in River's line makes no difference.
func shown(state string) string {
	if state == queued {
		return waiting
	}
	return state
}

// find returns a name's row, or a new one that has no state.
func find(ctx context.Context, tx store.Tx, name, family string) (row, error) {
	found, err := load(ctx, tx, `name = $1`, name)
	return append(found, row{name: name, family: family, since: tx.Now})[0], err
}

// Add asks for a name to be worked on. If it is running, it runs again afterwards.
func (q *Queue) Add(name, family string, urgent bool) store.Change {
	return func(ctx context.Context, tx store.Tx) error {
		r, err := find(ctx, tx, name, family)
		if err != nil || shown(r.state) == waiting && (r.urgent || !urgent) {
			return err
		}
		r.urgent = r.urgent || urgent
		return q.again(ctx, tx, r)
	}
}

// again gives work a fresh run, after any that it is in.
func (q *Queue) again(ctx context.Context, tx store.Tx, r row) error {
	r.failures, r.failingSince = 0, 0
	if r.state == running {
		r.nudges++
		return r.save(ctx, tx)
	}
	return q.line(ctx, tx, r)
}

// AddIfAbsent is Add for a name that is not in the queue, and leaves any other alone.
func (q *Queue) AddIfAbsent(name, family string) store.Change {
	return func(ctx context.Context, tx store.Tx) error {
		r, err := find(ctx, tx, name, family)
		if err != nil || r.state != "" {
			return err
		}
		return q.line(ctx, tx, r)
	}
}

// line takes work from the job that it had, and puts it in line for another.
func (q *Queue) line(ctx context.Context, tx store.Tx, r row) (err error) {
	if r.state, r.job = waiting, 0; r.urgent || r.intent == cancelIntent {
		err = q.dispatch(ctx, tx, r)
	} else {
		err = r.save(ctx, tx)
	}
	if err != nil {
		return err
	}
	return q.admit(ctx, tx, r.family)
}

// admit gives a family's oldest work a job, unless the family has one in line.
func (q *Queue) admit(ctx context.Context, tx store.Tx, family string) error {
	ahead, err := load(ctx, tx, `state = $1 AND family = $2 AND NOT urgent AND intent <> $3 LIMIT 1`, queued, family,
		cancelIntent)
	if err != nil || len(ahead) > 0 {
		return err
	}
	next, err := load(ctx, tx, `state = $1 AND family = $2 ORDER BY since LIMIT 1`, waiting, family)
	if len(next) == 0 {
		return err
	}
	return q.dispatch(ctx, tx, next[0])
}

func (q *Queue) dispatch(ctx context.Context, tx store.Tx, r row) error {
	opts := &river.InsertOpts{Queue: usualLane}
	if r.intent == cancelIntent {
		opts.Queue = cancelLane
	} else if r.urgent {
		opts.Queue = urgentLane
	}
	inserted, err := q.client.InsertTx(ctx, tx.Tx, args{r.name}, opts)
	if err != nil {
		return err
	}
	r.state, r.job = queued, inserted.Job.ID
	return r.save(ctx, tx)
}
