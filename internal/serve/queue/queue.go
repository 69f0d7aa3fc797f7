// Package queue schedules named pieces of work on River, for one server or several.
//
// River runs the jobs, and the table "work" adds what it lacks. A name has one
// row and so one job at a time, however often it is added. A family of names
// has one job in River's line, so families take turns. A running job renews a
// lease, and is handed to another server soon after that lapses.
package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"sotto/internal/store"
)

// River's queues. Urgent work has workers of its own, so a long job does not hold it up.
// So has a cancellation, which calls no model.
const (
	usualLane, urgentLane = "reviews", "commands"
	cancelLane            = "cancellations"
	urgentWorkers         = 2
)

// What a Handler may return, beside nil and a failure.
var (
	// ErrAgain runs the work once more, with no delay.
	ErrAgain = errors.New("the work must start again")
	// ErrNotUrgent puts urgent work back in its place among the rest.
	ErrNotUrgent = errors.New("the work is not urgent")
)

// A Task is one run of a piece of work.
type Task struct {
	Name   string
	Urgent bool
	// Failures counts the runs in a row that failed, over the last FailingFor.
	Failures   int
	FailingFor time.Duration
	// Crashes counts the runs whose server went silent.
	Crashes int
	// Nudged gets a value when the name is added during this run. It will run again.
	Nudged <-chan struct{}
	// Cancelled asks the handler to start nothing, and to clear up after earlier runs.
	// Retried asks it to do the work even if that has been done.
	Cancelled, Retried bool

	progress *atomic.Pointer[Progress]
}

// A Handler does a task. After a failure it is called again, with longer and
// longer pauses, until it returns nil. Its context ends when the server is
// stopping or has lost the lease, or the work is cancelled; that is then left for another run.
type Handler func(ctx context.Context, task Task) error

// Options set a queue up.
type Options struct {
	Handler Handler
	// Workers is how many tasks that are not urgent run at once on this server.
	Workers int
	Lease   time.Duration
	// Timeout stops a run of the handler, which is then left for another.
	Timeout time.Duration
	Log     *slog.Logger
}

// A Queue is one server's part in the work.
type Queue struct {
	Options
	store  *store.Store
	client *river.Client[*sql.Tx]
}

// New returns a queue that can be added to. Run works it.
func New(s *store.Store, opts Options) (*Queue, error) {
	q := &Queue{Options: opts, store: s}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(q.work))
	var err error
	q.client, err = river.NewClient(s.River(), &river.Config{
		Workers: workers,
		Queues: map[string]river.QueueConfig{
			usualLane: {MaxWorkers: opts.Workers}, urgentLane: {MaxWorkers: urgentWorkers},
			cancelLane: {MaxWorkers: urgentWorkers},
		},
		JobTimeout: opts.Timeout, FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 250 * time.Millisecond,
		PollOnly: true, CompletedJobRetentionPeriod: time.Hour, Logger: slog.New(warnings{opts.Log.Handler()}),
	})
	if err != nil {
		return nil, fmt.Errorf("set the queue up: %w", err)
	}
	return q, nil
}

// warnings leaves out River's reports of its routine.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// Run works the queue until ctx ends. It then gives running tasks the time of
// drain to finish, and hands the rest back.
func (q *Queue) Run(ctx context.Context, drain time.Duration) error {
	const handBack = 12 * time.Second
	lasting := context.WithoutCancel(ctx)
	if err := q.client.Start(lasting); err != nil {
		return fmt.Errorf("start the queue: %w", err)
	}
	for tick := time.Tick(q.Lease / 4); ctx.Err() == nil; {
		if err := q.rescue(ctx); err != nil && ctx.Err() == nil {
			q.Log.Warn("could not look for abandoned jobs", "error", err)
		}
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
	soft, cancel := context.WithTimeout(lasting, drain)
	defer cancel()
	if q.client.Stop(soft) == nil {
		return nil
	}
	hard, cancel := context.WithTimeout(lasting, handBack)
	defer cancel()
	if q.client.StopAndCancel(hard) != nil {
		q.Log.Warn("a job did not stop in time, and will resume when its lease ends")
	}
	return nil
}

// A Depth says how much work is in one state: waiting, running or delayed.
type Depth struct {
	Count  int
	Oldest time.Duration
}

// Depths measures the work of all servers.
func (q *Queue) Depths(ctx context.Context) (map[string]Depth, error) {
	type group struct {
		state        string
		count, since int64
	}
	groups, err := store.Select(ctx, q.store, func(g *group) []any { return []any{&g.state, &g.count, &g.since} },
		`SELECT state, COUNT(*), MIN(since) FROM work GROUP BY state`)
	depths := map[string]Depth{waiting: {}, running: {}, delayed: {}}
	for _, g := range groups {
		d := depths[shown(g.state)]
		depths[shown(g.state)] = Depth{d.Count + int(g.count), max(d.Oldest, time.Since(time.UnixMilli(g.since)))}
	}
	return depths, err
}
