package inference

import (
	"cmp"
	"context"
	"errors"
	"time"
)

const (
	retries      = 3 // after every live server has had its try
	baseTimeout  = 20 * time.Minute
	tokenTimeout = 500 * time.Millisecond
)

// send gets a reply from some server, through passing faults.
func (q *question) send(ctx context.Context) (completion, error) {
	pool := q.client.pool
	var failed []*server
	for pauses := 0; ; {
		s, backend, err := pool.acquire(ctx, q.request.Affinity, failed)
		if err != nil {
			return completion{}, err
		}
		reply, err := q.attempt(ctx, s.endpoint, backend)
		pool.release(s, err)
		f, ok := errors.AsType[fault](err)
		if !ok {
			return reply, err
		}
		q.client.log.Debug("model call failed", "error", err)
		if failed = append(failed, s); pool.hasOther(failed) {
			continue
		}
		if pauses++; f.lasting || pauses > retries {
			return completion{}, err
		}
		if err := sleep(ctx, backoff(pauses)); err != nil {
			return completion{}, err
		}
	}
}

func (q *question) attempt(ctx context.Context, e endpoint, b backend) (completion, error) {
	timeout := cmp.Or(q.client.timeout, baseTimeout+time.Duration(min(q.call.maxTokens, q.call.window))*tokenTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	q.show("")
	start := time.Now()
	reply, err := b.complete(limited, q.call)
	q.usage.Calls++
	q.usage.PromptTokens += reply.promptTokens
	q.usage.OutputTokens += reply.outputTokens
	q.usage.Duration += time.Since(start)
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return completion{}, ctx.Err()
	case limited.Err() != nil:
		return completion{}, fault{down: true, lasting: true, error: errorf(ErrUnavailable,
			"%s did not finish in %v; raise model_timeout, or choose a smaller model", e.base, timeout)}
	}
	return completion{}, e.explain(err, q.client.info.Model)
}
