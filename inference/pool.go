package inference

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	defaultFirstPause = 250 * time.Millisecond
	// The longest pause between tries, and how long calls wait for a lost server, in multiples of the first pause.
	longestPause, deadAfter = 16, 12

	checkTimeout = 5 * time.Second
	maxKeys      = 4096
)

// A server is one address. All but its endpoint is guarded by the pool's lock.
type server struct {
	endpoint
	profile profile
	busy    int
	turn    int // the pool's count of turns when it was last chosen

	err       error // why it is out of use; nil if it is live
	lostAt    time.Time
	failures  int  // since it was lost
	dead      bool // calls no longer wait for it to come back
	checking  bool
	nextCheck time.Time
}

func (s *server) live() bool { return s.err == nil }

// A pool hands out the servers' slots. A server that fails is out of use until
// it passes a check; checks start only while calls are arriving or waiting.
type pool struct {
	servers []*server
	cfg     Config // with its defaults filled in

	mu      sync.Mutex
	info    Info                 // what a server that comes back must agree with
	smaller func(window int) int // may be nil; see Client.SetWindow
	changed chan struct{}        // closed and replaced when waiting calls should look again
	turns   int
	last    map[string]*server // by affinity key
}

func newPool(servers []*server, cfg Config, info Info) *pool {
	for _, s := range servers {
		if !s.live() {
			s.dead = true
			s.nextCheck = time.Now().Add(longestPause * cfg.firstPause)
		}
	}
	return &pool{servers: servers, cfg: cfg, info: info, changed: make(chan struct{}), last: map[string]*server{}}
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
		case <-time.After(p.cfg.firstPause): // A check may have fallen due.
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
		// Of equally busy servers, the one that was used longest ago has the least useful prefix cache to lose.
		case best == nil || s.busy < best.busy || (s.busy == best.busy && s.turn < best.turn):
			best = s
		}
	}
	return best
}

func (p *pool) take(s *server, key string) {
	p.turns++
	s.busy++
	s.turn = p.turns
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
	if f, ok := errors.AsType[serverError](err); ok && f.down && s.live() {
		p.cfg.Logger.Warn("model server lost", "url", s.base.String(), "error", err)
		s.err, s.failures = err, 1
		s.lostAt = time.Now()
		s.nextCheck = s.lostAt.Add(p.cfg.backoff(1))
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
	found, err := s.inspect(ctx, p.cfg.API, p.cfg.Model)
	if err == nil {
		err = p.describe().checkCompatible(s.endpoint, found)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.wake()
	s.checking, s.err = false, err
	if err == nil {
		p.cfg.Logger.Info("model server is back", "url", s.base.String())
		s.profile, s.dead = found, false
		return
	}
	f, retryable := errors.AsType[serverError](err)
	s.failures++
	s.dead = !retryable || f.permanent || time.Since(s.lostAt) >= deadAfter*p.cfg.firstPause
	s.nextCheck = time.Now().Add(p.cfg.backoff(s.failures))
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

func (p *pool) status() (slots int, warnings []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.servers {
		if s.live() {
			slots += p.slots(s)
		} else {
			warnings = append(warnings, "a server is passed over: "+s.err.Error())
		}
	}
	return slots, warnings
}

// slots returns how many calls a server gets at once. It is never more than the
// server runs at once, because a call that waited in the server's queue could time out there.
func (p *pool) slots(s *server) int {
	if s.profile.slots > 0 {
		return min(p.cfg.Concurrency, s.profile.slots)
	}
	return p.cfg.Concurrency
}

func (p *pool) wake() {
	close(p.changed)
	p.changed = make(chan struct{})
}

// backoff is the pause after a number of failures in a row.
func (cfg Config) backoff(failures int) time.Duration {
	return min(cfg.firstPause<<min(failures-1, 8), longestPause*cfg.firstPause)
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
