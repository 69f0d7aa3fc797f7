package progress

import (
	"strings"
	"testing"
)

func TestPlainOutputHasALineForEachTenth(t *testing.T) {
	var out strings.Builder
	printer := New(&out, false)
	printer.Step("start\x1b[2J")
	for done := range int64(251) {
		printer.Transfer("Moving", done, 1000)
	}
	printer.Step("stop")
	printer.Step("stop")
	want := "start[2J\nMoving: 0% (0 B of 1 KB)\nMoving: 10% (100 B of 1 KB)\n" +
		"Moving: 20% (200 B of 1 KB)\nMoving: 25% (250 B of 1 KB)\nstop\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestTerminalRedrawsOneBar(t *testing.T) {
	var out strings.Builder
	printer := New(&out, true)
	printer.Transfer("Moving", 0, 0)
	printer.Transfer("Moving", 50, 100)
	printer.Transfer("Moving", 120, 100)
	printer.End()
	want := "\rMoving [==========          ]  50% 50 B of 100 B   \rMoving [====================] 100% 100 B of 100 B  \n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
