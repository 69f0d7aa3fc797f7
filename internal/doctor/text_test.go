package doctor

import (
	"strings"
	"testing"

	"sotto/internal/render"
	"sotto/internal/testbed/expect"
)

func TestText(t *testing.T) {
	report := newReport([]Check{
		topicGit.ok("git version 2.50.0"),
		topicServer.fault("it said\n\x1b[2J", "give the address of a running one with --model-url"),
	})
	const want = `ok       git          git version 2.50.0
fault    server       it said \x1b[2J
                      Fix: give the address of a running one with
                      --model-url

Not ready: 1 fault, 0 warnings.
`
	var got strings.Builder
	expect.NoError(t, report.WriteText(&got, render.Options{Width: 72}))
	if got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &got, want)
	}
}

func TestAdvice(t *testing.T) {
	for message, want := range map[string][2]string{
		"it failed (a; b); start it (`so`)": {"it failed (a; b)", "start it (`so`)"},
		"it failed (a; b)":                  {"it failed (a; b)", "otherwise"},
		`unknown key "a; b"`:                {`unknown key "a; b"`, "otherwise"},
		"it failed\n":                       {"it failed", "otherwise"},
	} {
		if detail, fix := splitAdvice(message, "otherwise"); [2]string{detail, fix} != want {
			t.Errorf("%q gives %q and %q, want %q", message, detail, fix, want)
		}
	}
}
