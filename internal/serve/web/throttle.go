package web

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"
)

// An address gets freeGuesses at once, and then one for each guessInterval.
const (
	freeGuesses   = 5
	guessInterval = 5 * time.Second
)

// A throttle slows guesses at the password. Addresses share a fixed number of
// allowances, which bounds both its memory and the rate of all guessers together.
type throttle struct {
	mu   sync.Mutex
	seed maphash.Seed
	// fullAt is when each allowance will be full again.
	fullAt [64]time.Time
}

func newThrottle() *throttle { return &throttle{seed: maphash.MakeSeed()} }

func (t *throttle) allowance(remote string) *time.Time {
	from, _ := netip.ParseAddrPort(remote) // Any that is not an address counts as the same one.
	address := from.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64)) // One machine may have a whole IPv6 network.
	return &t.fullAt[maphash.Comparable(t.seed, network)%uint64(len(t.fullAt))]
}

// take uses up a guess, or says how long it is until there is one.
func (t *throttle) take(remote string, now time.Time) (wait time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fullAt := t.allowance(remote)
	if fullAt.Before(now) {
		*fullAt = now
	}
	if wait := fullAt.Sub(now) - (freeGuesses-1)*guessInterval; wait > 0 {
		return wait
	}
	*fullAt = fullAt.Add(guessInterval)
	return 0
}

// refund gives back a guess that was right.
func (t *throttle) refund(remote string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fullAt := t.allowance(remote)
	*fullAt = fullAt.Add(-guessInterval)
}
