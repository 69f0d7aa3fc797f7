package inference

import (
	"slices"
	"strings"
)

// stream shows as much of an unfinished reply as is known to be its answer.
func (q *question) stream(text, thinking string) {
	start := strings.TrimSpace(text)
	opening := slices.ContainsFunc([]string{"<think>", "<thinking>", "[THINK]"}, func(tag string) bool {
		return strings.HasPrefix(tag, start)
	})
	// A template may have opened the reasoning itself, and then only its end shows.
	thinks := q.roomToThink || q.call.think && q.client.info.Thinking
	if opening || thinks && thinking == "" && !reasoningEnd.MatchString(text) {
		return
	}
	if text = strings.TrimLeft(withoutReasoning(text), " \t\r\n"); q.escaped() {
		text = unescapeControl(text)
	}
	q.show(text)
}

func (q *question) show(text string) {
	if q.request.Stream != nil && text != q.shown {
		q.shown = text
		q.request.Stream(text)
	}
}
