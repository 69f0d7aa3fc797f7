package publish_test

import (
	"testing"

	"sotto/internal/testbed/expect"
)

func TestALineThatNoForgeTakesGoesToTheSummary(t *testing.T) {
	each(t, func(t *testing.T, s *fixture) {
		zero, beyond := s.at(5, "on line zero"), s.at(7, "past the end")
		zero.StartLine, zero.EndLine, beyond.StartLine, beyond.EndLine = 0, 0, 9000, 9000
		s.post(s.bed.Bot, s.request(zero, s.at(3, "fits"), beyond), 1, 0, 1) // The one with no line is a note.
		s.wantTitles("fits")
		expect.Contains(t, s.summary().Body, "on line zero", "past the end")
	})
}
