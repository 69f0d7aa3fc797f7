package queue

import (
	"context"
	"encoding/json"
	"time"

	"sotto/internal/store"
)

// What an operator may have asked of a piece of work. It stands until a run that knew of it succeeds.
const cancelIntent, retryIntent = "cancel", "retry"

// Cancel stops a name's run, on whichever server, and gives it a Cancelled task
// at once. Only Retry takes that back. What is added before the task starts is
// cancelled with the rest, and what is added later runs after it.
func (q *Queue) Cancel(ctx context.Context, name string) (found bool, err error) {
	err = q.store.Write(ctx, func(ctx context.Context, tx store.Tx) error {
		rows, err := load(ctx, tx, `name = $1`, name)
		if found = len(rows) > 0; !found || rows[0].intent == cancelIntent {
			return err
		}
		r := rows[0]
		r.intent, r.nudges, r.failures = cancelIntent, 0, 0
		if r.state == running {
			return r.save(ctx, tx)
		}
		return q.line(ctx, tx, r)
	})
	return found, err
}

// Hurry ends the pause of delayed work, and leaves any other alone.
func (q *Queue) Hurry(ctx context.Context, name string) (found bool, err error) {
	err = q.store.Write(ctx, func(ctx context.Context, tx store.Tx) error {
		rows, err := load(ctx, tx, `name = $1`, name)
		if found = len(rows) > 0; !found || rows[0].state != delayed {
			return err
		}
		return q.line(ctx, tx, rows[0])
	})
	return found, err
}

// Retry is Add for a Retried task, in place of any cancellation.
func (q *Queue) Retry(ctx context.Context, name, family string) error {
	return q.store.Write(ctx, func(ctx context.Context, tx store.Tx) error {
		r, err := find(ctx, tx, name, family)
		if err != nil || r.intent == retryIntent && r.state != delayed {
			return err
		}
		r.intent = retryIntent
		return q.again(ctx, tx, r)
	})
}

// Progress is what a run says of itself. It is a stored format.
type Progress struct {
	Title      string `json:"title"`
	URL        string `json:"url"`
	Files      int    `json:"files"`
	FilesDone  int    `json:"files_done"`
	Tokens     int    `json:"tokens"`
	TokensDone int    `json:"tokens_done"`
}

// Report notes a run's progress. The latest is stored when the lease is next
// renewed, so it costs no write of its own.
func (t Task) Report(p Progress) {
	if t.progress != nil {
		t.progress.Store(&p)
	}
}

// note puts the run's latest progress in its row.
func (t Task) note(r *row) {
	if p := t.progress.Load(); p != nil {
		text, _ := json.Marshal(p) // Strings and numbers always marshal.
		r.progress = string(text)
	}
}

// An Item is a piece of work, for people to look at.
type Item struct {
	Name string
	// State is waiting, running or delayed.
	State      string
	Cancelling bool
	// Since is when it was added. Starts is when its run began or, if it is delayed, will.
	Since, Starts time.Time
	// Reason is the error of the last of Failures.
	Failures int
	Reason   string
	Progress
}

// Items lists the work of all servers: the running, the delayed, and then the
// waiting, each with the oldest first.
func (q *Queue) Items(ctx context.Context, limit int) ([]Item, error) {
	rows, err := load(ctx, q.store, `TRUE ORDER BY state = $1 DESC, state = $2 DESC, since, name LIMIT $3`, running,
		delayed, limit)
	items := make([]Item, len(rows))
	for i, r := range rows {
		items[i] = Item{
			Name: r.name, State: shown(r.state), Cancelling: r.intent == cancelIntent,
			Since: time.UnixMilli(r.since), Starts: time.UnixMilli(r.starts), Failures: int(r.failures), Reason: r.reason,
		}
		_ = json.Unmarshal([]byte(r.progress), &items[i].Progress) // It is empty until a run has reported.
	}
	return items, err
}
