package cli

import (
	"fmt"
	"testing"

	"sotto/internal/testbed/expect"
)

func TestMessagesAreHeldWholeAndWithoutProgress(t *testing.T) {
	held := &heldMessages{}
	a := &app{stderr: held}
	a.say("the database failed:\nit is locked")
	fmt.Fprintln(held, "[1/2] a.go: reviewed")
	a.say("the model is small")
	expect.Equal(t, "held", held.messages, []string{"the database failed:\nit is locked\n", "the model is small\n"})
}
