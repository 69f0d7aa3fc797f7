package inference

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 4 * time.Second
	patience     = 3 * time.Second // how long calls wait for a lost server before it counts as dead
	checkTimeout = 5 * time.Second
	maxKeys      = 4096
)

// A server is one address. All but its endpoint is guarded by the pool's lock.
type server struct {
	endpoint
	profile profile
	busy    int
	turn    int // when it was last chosen

	err       error // why it is out of use; nil if it is live
	lostAt    time.Time
	failures  int // since it was lost
	dead      bool
	checking  bool
	nextCheck time.Time
}

func (s *server) live() bool { return s.err == nil }

// A pool hands out the servers' slots. A server that fails is out of use until
// it passes a check; checks start only while calls are arriving or waiting.
type pool struct {
	servers     []*server
	concurrency int
	log         *slog.Logger
	check       func(context.Context, endpoint) (profile, error)

	mu      sync.Mutex
	changed chan struct{} // closed and replaced when waiting calls should look again
	turns   int
	last    map[string]*server // by affinity key
}

func newPool(
	servers []*server, concurrency int, log *slog.Logger, check func(context.Context, endpoint) (profile, error),
) *pool {
	for _, s := range servers {
		if !s.live() {
			s.dead, s.nextCheck = true, time.Now().Add(longestPause)
		}
	}
	return &pool{
		servers: servers, concurrency: concurrency, log: log, check: check,
		changed: make(chan struct{}), last: map[string]*server{},
	}
}

// acquire waits for a slot, which must be released. The servers in failed are
// used only if no other is live. It fails at once if all servers are known to be dead.
func (p *pool) acquire(ctx context.Context, key string, failed []*server) (*server, backend, error) {
	for ctx.Err() == nil {
		p.mu.Lock()
		p.startChecks(ctx)
		if s := p.choose(key, failed); s != nil {
			p.take(s, key)
			chosen := s.profile.backend
			p.mu.Unlock()
			return s, chosen, nil
		}
		changed, err := p.changed, p.allDead()
		p.mu.Unlock()
		if err != nil {
			return nil, nil, err
		}
		select {
		case <-changed:
		case <-time.After(firstPause): // A check may have fallen due.
		case <-ctx.Done():
		}
	}
	return nil, nil, ctx.Err()
}

func (p *pool) choose(key string, failed []*server) *server {
	if !p.liveBesides(failed) {
		failed = nil
	}
	var best *server
	for _, s := range p.servers {
		switch {
		case !s.live() || s.busy >= p.slots(s) || slices.Contains(failed, s):
		case p.last[key] == s:
			return s
		// The one that has rested longest has the prefix cache least worth keeping.
		case best == nil || s.busy < best.busy || (s.busy == best.busy && s.turn < best.turn):
			best = s
		}
	}
	return best
}

func (p *pool) take(s *server, key string) {
	p.turns++
	s.busy, s.turn = s.busy+1, p.turns
	if len(p.last) >= maxKeys {
		clear(p.last)
	}
	if key != "" {
		p.last[key] = s
	}
}

// release frees a slot, and takes the server out of use if the call's error says so.
func (p *pool) release(s *server, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.busy--
	if f, ok := errors.AsType[fault](err); ok && f.down && s.live() {
		p.log.Warn("model server lost", "url", s.base.String(), "error", err)
		s.err, s.lostAt, s.failures, s.nextCheck = err, time.Now(), 1, time.Now().Add(backoff(1))
	}
	p.wake()
}

func (p *pool) startChecks(ctx context.Context) {
	for _, s := range p.servers {
		if !s.live() && !s.checking && !time.Now().Before(s.nextCheck) {
			s.checking = true
			go p.recheck(context.WithoutCancel(ctx), s)
		}
	}
}

func (p *pool) recheck(ctx context.Context, s *server) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	found, err := p.check(ctx, s.endpoint)

	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.wake()
	s.checking, s.err = false, err
	if err == nil {
		p.log.Info("model server is back", "url", s.base.String())
		s.profile, s.dead = found, false
		return
	}
	f, passing := errors.AsType[fault](err)
	s.failures++
	s.dead = !passing || f.lasting || time.Since(s.lostAt) >= patience
	s.nextCheck = time.Now().Add(backoff(s.failures))
}

// allDead returns every server's error if there is nothing left to wait for.
func (p *pool) allDead() error {
	var errs []error
	for _, s := range p.servers {
		if !s.dead || s.checking {
			return nil
		}
		errs = append(errs, s.err)
	}
	return errors.Join(errs...)
}

func (p *pool) liveBesides(failed []*server) bool {
	return slices.ContainsFunc(p.servers, func(s *server) bool { return s.live() && !slices.Contains(failed, s) })
}

// hasOther reports whether a live server is not among those that failed.
func (p *pool) hasOther(failed []*server) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.liveBesides(failed)
}

func (p *pool) backends() []backend {
	p.mu.Lock()
	defer p.mu.Unlock()
	var live []backend
	for _, s := range p.servers {
		if s.live() {
			live = append(live, s.profile.backend)
		}
	}
	return live
}

func (p *pool) status() (slots int, passedOver []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.servers {
		if s.live() {
			slots += p.slots(s)
		} else {
			passedOver = append(passedOver, "a server is passed over: "+s.err.Error())
		}
	}
	return slots, passedOver
}

// slots keeps calls out of a server's own queue, where they would use up their time.
func (p *pool) slots(s *server) int {
	if s.profile.slots > 0 {
		return min(p.concurrency, s.profile.slots)
	}
	return p.concurrency
}

func (p *pool) wake() {
	close(p.changed)
	p.changed = make(chan struct{})
}

// backoff is the pause after a number of failures in a row.
func backoff(failures int) time.Duration {
	return min(firstPause<<min(failures-1, 8), longestPause)
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
