package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"sotto/internal/store"
)

// renew keeps a job's lease, and passes on nudges. It calls lost if the work
// is cancelled, has passed to another job, or may have because the database is silent.
func (q *Queue) renew(ctx context.Context, job *river.Job[args], task Task, nudged chan<- struct{}, lost func()) {
	lapse := time.AfterFunc(q.Lease, lost)
	defer lapse.Stop()
	var seen int64
	for tick := time.Tick(min(q.Lease/4, time.Second)); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		start, held, nudges := time.Now(), false, seen
		err := q.owned(ctx, job.ID, job.Args.Name, func(ctx context.Context, tx store.Tx, r row) error {
			held, nudges, r.lease = r.intent != cancelIntent || task.Cancelled, r.nudges, tx.Now+q.Lease.Milliseconds()
			task.note(&r)
			return r.save(ctx, tx)
		})
		if err != nil {
			continue
		} else if !held {
			lost()
			return
		}
		lapse.Reset(q.Lease - time.Since(start))
		if nudges > seen {
			seen = nudges
			select {
			case nudged <- struct{}{}:
			default:
			}
		}
	}
}

// rescue finds new jobs for the work of servers that went silent. River would
// wait out the whole timeout, and still does before it clears their old jobs away.
func (q *Queue) rescue(ctx context.Context) error {
	const most = 10000
	err := q.store.Write(ctx, func(ctx context.Context, tx store.Tx) error {
		lapsed, err := load(ctx, tx, `state = $1 AND lease < $2`, running, tx.Now)
		for _, r := range lapsed {
			q.Log.Warn("job's server went silent, so it will resume", "job", r.name)
			r.crashes++
			if err := q.line(ctx, tx, r); err != nil {
				return err
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	// A server can also die with a job that it has taken from River, but holds no lease for.
	taken, err := q.client.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(most))
	if err != nil {
		return fmt.Errorf("list the running jobs: %w", err)
	}
	return q.store.Write(ctx, func(ctx context.Context, tx store.Tx) error {
		for _, job := range taken.Jobs {
			var a args
			if json.Unmarshal(job.EncodedArgs, &a) != nil || job.AttemptedAt == nil || time.Since(*job.AttemptedAt) < q.Lease {
				continue
			}
			stuck, err := load(ctx, tx, `name = $1 AND job = $2 AND state <> $3`, a.Name, job.ID, running)
			if len(stuck) > 0 {
				err = q.line(ctx, tx, stuck[0])
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
