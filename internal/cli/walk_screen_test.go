package cli

import (
	"fmt"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

func TestMessagesAreHeldWholeAndWithoutProgress(t *testing.T) {
	var stderr strings.Builder
	a := &app{stderr: &stderr}
	release := a.holdMessages()
	a.say("the database failed:\nit is locked")
	fmt.Fprintln(a.stderr, "[1/2] a.go: reviewed")
	a.say("the model is small")
	a.say("the model is small")
	expect.Equal(t, "while they are held", stderr.String(), "")
	release()
	expect.Equal(t, "afterwards", stderr.String(),
		"sotto: the database failed:\n  it is locked\nsotto: the model is small\n")
}
