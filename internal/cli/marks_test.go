package cli_test

import (
	"cmp"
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
//	calm()         mends a boom, so that the judge calls an earlier finding fixed
//	flaky()        gets answers that are no JSON, until mend is called
//	hang()         gets no answer
//
// It tells the stages apart by the type of their schemas, and never by a prompt's
// wording: a boolean is the screen, an integer the judge and an object the finder.
// A model called "blind" finds nothing, and one called "noisy" also flags fine().
type markedModel struct {
	*fakemodel.Server
	// hung is closed once a call has met hang().
	hung chan struct{}
	mend func()
}

// boomMark also matches inside a quoted string, which is how the grader of eval sees a comment.
var boomMark = regexp.MustCompile(`boom\(\\?"(\w+)\\?"\)`)

// baselineLine is where the model says that every mark is. Only the plain
// approach, which quotes no code, takes its word.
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

// A schema is the part of a request's JSON schema that the fake goes by.
type schema struct {
	Type       string
	Enum       []any
	MaxItems   int
	Items      *schema
	Properties map[string]schema
}

func answerMarks(call fakemodel.Call) string {
	var asked schema
	if err := json.Unmarshal(call.Schema, &asked); err != nil {
		return "no schema: " + err.Error()
	}
	marks := boomMark.FindAllStringSubmatch(call.Prompt, -1)
	switch {
	case strings.HasPrefix(call.Model, "blind"):
		marks = nil
	case strings.HasPrefix(call.Model, "noisy") && strings.Contains(call.Prompt, "fine()"):
		marks = append(marks, []string{"fine()", "major"})
	}
	switch asked.Type {
	case "boolean":
		return fmt.Sprint(len(marks) > 0)
	case "integer":
		if strings.Contains(call.Prompt, "doubt()") {
			return "4"
		} else if strings.Contains(call.Prompt, "+ calm()") && !strings.Contains(call.Prompt, "+ boom(") {
			return "0"
		}
		return "9"
	case "object":
		slices.SortFunc(marks, slices.Compare)
		return findingsFor(slices.CompactFunc(marks, slices.Equal), asked.Properties["findings"])
	default:
		return "no stage asks for " + asked.Type
	}
}

// findingsFor gives each finding the fields that the list's schema asks for.
func findingsFor(marks [][]string, list schema) string {
	// Findings in like words would be merged.
	titles := map[string]string{
		"critical": "Secrets leak everywhere", "major": "Totals come out wrong", "minor": "Slightly slow",
	}
	findings := []map[string]any{}
	for _, mark := range marks[:min(len(marks), list.MaxItems)] {
		code, severity := mark[0], mark[1]
		known := map[string]any{
			"line": baselineLine, "comment": "See " + code, "title": titles[severity], "evidence": "See " + code,
			"quote": code, "fix": "Call calm instead.", "suggestion": "calm()", "category": "bug", "severity": severity,
			"confidence": 90,
		}
		if paths := list.Items.Properties["path"].Enum; len(paths) > 0 {
			known["path"] = paths[0]
		}
		finding := map[string]any{}
		for name := range list.Items.Properties {
			finding[name] = cmp.Or(known[name], any(""))
		}
		if allowed := list.Items.Properties["quote"].Enum; allowed == nil || slices.Contains(allowed, any(code)) {
			findings = append(findings, finding)
		}
	}
	text, _ := json.Marshal(map[string]any{"findings": findings}) // Strings and numbers always marshal.
	return string(text)
}

// newFile returns the patch that adds a file with these lines.
func newFile(path string, lines ...string) string {
	return fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1,%d @@\n+%s\n", path, len(lines), strings.Join(lines, "\n+"))
}
