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

// renew keeps a job's lease until ctx ends, and signals addedAgain. It calls stop if the work is cancelled or has
// passed to another job, or if the lease runs out because the database does not answer.
func (q *Queue) renew(ctx context.Context, job int64, task Task, addedAgain chan<- struct{}, stop func()) {
	expiry := time.AfterFunc(q.Lease, stop)
	defer expiry.Stop()
	seen := 0
	for tick := time.Tick(min(q.Lease/4, 4*q.Poll)); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		start := time.Now()
		held, readds := false, seen
		err := q.updateOwned(ctx, job, task.Name, func(ctx context.Context, tx store.Tx, r row) error {
			held = r.intent != cancelIntent || task.Cancelled
			readds = r.readds
			r.lease = tx.Now + q.Lease.Milliseconds()
			task.copyProgress(&r)
			return r.save(ctx, tx)
		})
		if err != nil {
			continue
		} else if !held {
			stop()
			return
		}
		expiry.Reset(q.Lease - time.Since(start))
		if readds > seen {
			seen = readds
			select {
			case addedAgain <- struct{}{}:
			default:
			}
		}
	}
}

// rescue requeues the work whose lease has expired. River on its own would wait for the whole
// Timeout, as it still does before it clears the old jobs away.
func (q *Queue) rescue(ctx context.Context) error {
	const maxJobs = 10000
	err := q.store.Write(ctx, func(ctx context.Context, tx store.Tx) error {
		expired, err := load(ctx, tx, `state = $1 AND lease < $2`, running, tx.Now)
		for _, r := range expired {
			q.Log.Warn("job's server went silent, so it will resume", "job", r.name)
			r.crashes++
			if err := q.enqueue(ctx, tx, r); err != nil {
				return err
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	// A server can also die with a job that it has taken from River, but holds no lease for.
	taken, err := q.client.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(maxJobs))
	if err != nil {
		return fmt.Errorf("list the running jobs: %w", err)
	}
	return q.store.Write(ctx, func(ctx context.Context, tx store.Tx) error {
		for _, job := range taken.Jobs {
			var a args
			overdue := job.AttemptedAt != nil && time.Since(*job.AttemptedAt) >= q.Lease
			if !overdue || json.Unmarshal(job.EncodedArgs, &a) != nil {
				continue
			}
			stuck, found, err := loadOne(ctx, tx, `name = $1 AND job = $2 AND state <> $3`, a.Name, job.ID, running)
			if found {
				err = q.enqueue(ctx, tx, stuck)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
