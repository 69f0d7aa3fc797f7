package inference

import "time"

// WithQuickRetries shortens every pause between tries, so that tests of failing servers need not wait.
func WithQuickRetries(cfg Config) Config {
	cfg.firstPause = 10 * time.Millisecond
	return cfg
}
