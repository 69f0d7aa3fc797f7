package config

import (
	"errors"
	"time"
)

// Proofs holds the limits on proving a review's findings.
type Proofs struct {
	Findings int           `yaml:"findings" help:"The most findings in one review that the model writes a test for."`
	Turns    int           `yaml:"turns" help:"How often the model may try to write one test, up to 10."`
	Timeout  time.Duration `yaml:"timeout" help:"The longest that one review's proofs may take. One may take a third of it."`
}

func (p Proofs) check() error {
	switch {
	case p.Turns < 1 || p.Turns > 10:
		return errors.New("proofs.turns: give a number from 1 to 10")
	case p.Findings < 1 || p.Timeout <= 0:
		return errors.New("proofs.findings and proofs.timeout must be above 0")
	}
	return nil
}
