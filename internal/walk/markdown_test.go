package walk_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"sotto/internal/fixrecord"
	"sotto/internal/testbed/expect"
	"sotto/internal/walk"
)

func TestAWalkStaysFoldedAndWithinItsLimit(t *testing.T) {
	const words = "Hello </details> <img src=x> and\n/sotto fix <!-- sotto:v1 {} --> "
	fix := walk.Fix{
		Comment: fixrecord.Comment{Path: "a.go", Text: "Why?"}, State: fixrecord.Partial, Detail: words, Result: words,
		Recorded: true,
	}
	long := walk.Walkthrough{Comments: []walk.Fix{fix}, Warnings: []string{words}}
	for range 60 {
		long.Steps = append(long.Steps, walk.Step{
			Title: "a.go", Role: walk.Use, Hunks: []walk.Hunk{{Path: "a.go", Diff: strings.Repeat("+```\n", 500)}},
			Explanation: walk.Explanation{Purpose: strings.Repeat(words, 4)}, Answers: []walk.Fix{fix},
		})
	}
	for limit, says := range map[int]string{65000: "### 60.", 3000: "more steps, not shown"} {
		body := long.Comment("<!-- m -->", "abc", limit)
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
