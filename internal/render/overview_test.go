package render_test

import (
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"sotto/internal/render"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestTheOverviewComesBeforeTheFindings(t *testing.T) {
	t.Parallel()
	r := report()
	r.Overview = &models.Overview{Summary: "Adds `tax`.\n\nAsk @ada.", LookFirst: " ", Unmentioned: "It drops a check."}
	r.Usage.CachedTokens = 600
	const quote = "> **Overview, written by the model**\n>\n> **What it does:** Adds `tax`. Ask `@ada`.\n>\n" +
		"> **Not in the description:** It drops a check.\n\n"
	expect.Contains(t, render.Summary{Report: r}.Body(0), "Split this change.\n\n"+quote+"**Open**")
	expect.Contains(t, written(t, func(w io.Writer) error { return render.Markdown(w, r) }), quote+"#### ")
	expect.Contains(t, text(t, r, render.Options{}), "Overview, written by the model\n"+
		"  What it does: Adds `tax`. Ask @ada.\n  Not in the description: It drops a check.\n\ncart/total.go:9",
		"900 tokens in (600 from the server's cache) and 80 out")

	r.Overview = &models.Overview{}
	equal(t, render.Summary{Report: r}.Body(0), render.Summary{Report: report()}.Body(0))
}

func TestTheOverviewIsShortAndGivesWayToAllElse(t *testing.T) {
	t.Parallel()
	r, long := report(), strings.Repeat("語", 100_000)
	without := render.Summary{Report: r}.Body(0)
	r.Overview = &models.Overview{Summary: long, LookFirst: long, Unmentioned: long}
	length := utf8.RuneCountInString(render.Summary{Report: r}.Body(0))
	if added := length - utf8.RuneCountInString(without); added < 1200 || added > 1400 {
		t.Errorf("the overview takes %d characters", added)
	}
	equal(t, render.Summary{Report: r}.Body(length-1), without)
}
