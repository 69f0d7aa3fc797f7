//go:build real

package worker_test

import "testing"

func TestTheStatusIsTrueAfterMoreSequencesOfEvents(t *testing.T) { testSequences(t, 1, 5) }
