package cli_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sotto/internal/testbed/fakemodel"
)

// A markedModel is a fake that does what marks in the code tell it to:
//
//	boom("major")  is a finding of that severity, which the judge believes
//	doubt()        makes the judge disbelieve the chunk's findings
//	flaky()        gets answers that are no JSON, until mend is called
//	hang()         gets no answer
//
// It tells requests apart by their schemas, and never by a prompt's wording.
// A model called "blind" finds nothing, and one called "noisy" also flags fine().
type markedModel struct {
	*fakemodel.Server
	// hung is closed once a call has met hang().
	hung chan struct{}
	mend func()
}

var boomMark = regexp.MustCompile(`boom\("(\w+)"\)`)

// baselineLine is where the plain approach, which quotes no code, says that a mark is.
const baselineLine = 2

func newMarkedModel(tb testing.TB) *markedModel {
	m, mended := &markedModel{hung: make(chan struct{})}, make(chan struct{})
	m.mend = sync.OnceFunc(func() { close(mended) })
	hang := sync.OnceFunc(func() { close(m.hung) })
	m.Server = fakemodel.New(tb, func(call fakemodel.Call) fakemodel.Reply {
		if strings.Contains(call.Prompt, "hang()") {
			hang()
			return fakemodel.Reply{Delay: time.Hour}
		}
		select {
		case <-mended:
		default:
			if strings.Contains(call.Prompt, "flaky()") {
				return fakemodel.Reply{Text: "I would rather not."}
			}
		}
		return fakemodel.Reply{Text: answerMarks(call)}
	})
	return m
}

func answerMarks(call fakemodel.Call) string {
	marks := boomMark.FindAllStringSubmatch(call.Prompt, -1)
	switch {
	case strings.HasPrefix(call.Model, "blind"):
		marks = nil
	case strings.HasPrefix(call.Model, "noisy") && strings.Contains(call.Prompt, "fine()"):
		marks = append(marks, []string{"fine()", "major"})
	}
	switch schema := string(call.Schema); {
	case strings.Contains(schema, `"findings"`):
		return findingsFor(slices.CompactFunc(marks, slices.Equal), strings.Contains(schema, `"comment"`))
	case strings.Contains(schema, `"boolean"`):
		return fmt.Sprint(len(marks) > 0)
	case strings.Contains(call.Prompt, "doubt()"):
		return "4"
	default:
		return "9"
	}
}

func findingsFor(marks [][]string, baseline bool) string {
	// Findings in like words would be merged.
	titles := map[string]string{"critical": "Secrets leak everywhere", "major": "Totals come out wrong", "minor": "Slightly slow"}
	findings := []map[string]any{}
	for _, mark := range marks {
		code, severity := mark[0], mark[1]
		finding := map[string]any{
			"line": 0, "quote": code, "title": titles[severity], "evidence": "See " + code, "fix": "Call calm instead.",
			"suggestion": "calm()", "category": "bug", "severity": severity,
		}
		if baseline {
			finding = map[string]any{"line": baselineLine, "comment": "See " + code}
		}
		findings = append(findings, finding)
	}
	text, _ := json.Marshal(map[string]any{"findings": findings}) // Strings and numbers always marshal.
	return string(text)
}

// newFile returns the patch that adds a file with these lines.
func newFile(path string, lines ...string) string {
	return fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1,%d @@\n+%s\n", path, len(lines), strings.Join(lines, "\n+"))
}
