package render_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"sotto/internal/fix/record"
	"sotto/internal/render"
	"sotto/internal/testbed/expect"
	"sotto/internal/walkthrough"
)

func TestAWalkStaysFoldedAndWithinItsLimit(t *testing.T) {
	const words = "Hello </details> <img src=x> and\n/sotto fix <!-- sotto:v1 {} --> "
	work := walkthrough.Work{Comment: record.Comment{Path: "a.go", Text: "Why?"}, State: record.Partial, Detail: words, Result: words, Recorded: true}
	walk := walkthrough.Walk{Comments: []walkthrough.Work{work}, Warnings: []string{words}}
	for range 60 {
		walk.Steps = append(walk.Steps, walkthrough.Step{
			Title: "a.go", Role: walkthrough.Use, Hunks: []walkthrough.Hunk{{Path: "a.go", Diff: strings.Repeat("+```\n", 500)}},
			Explanation: walkthrough.Explanation{Purpose: strings.Repeat(words, 4)}, Answers: []walkthrough.Work{work},
		})
	}
	for limit, says := range map[int]string{65000: "### 60.", 3000: "more steps, not shown"} {
		body := render.WalkComment("<!-- m -->", "abc", walk, limit)
		expect.Equal(t, "within the limit", utf8.RuneCountInString(body) <= limit, true)
		expect.Equal(t, "folds", strings.Count(body, "</details>"), 1)
		for _, part := range []string{says, "60 steps, incomplete</summary>", "Left to discuss"} {
			expect.Equal(t, part, strings.Contains(body, part), true)
		}
		for _, part := range []string{" <img", "\n/sotto", "<!-- sotto"} {
			expect.Equal(t, part, strings.Contains(body, part), false)
		}
	}
}
