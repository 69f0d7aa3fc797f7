package render_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"sotto/internal/render"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestComment(t *testing.T) {
	const opening = marker + `

**Major:** The loop reads past the end

**Evidence:** With ´i <= len(items)´, the last pass is out of range.

**Fix:** Stop one earlier.

`
	const closing = `

**Also at:** ´cart/tax.go:4´

_sotto: lines 9-10, bug, confidence 91._`
	equal(t, render.Comment{Marker: marker, Finding: finding(), Suggest: true}.Body(0), ticked(opening+`´´´suggestion
	for i := range items {
		sum += items[i]
´´´`+closing))
	equal(t, render.Comment{Marker: marker, Finding: finding()}.Body(0), ticked(opening+`´´´diff
-	for i := 0; i <= len(items); i++ {
-		sum += items[i]
+	for i := range items {
+		sum += items[i]
´´´`+closing))
}

func TestProseReadsWell(t *testing.T) {
	for in, want := range map[string]string{
		"Use `a < b` with `@Override`.":   "Use <code>a &lt; b</code> with <code>@Override</code>.",
		"Ask @ada (see #12).":             "Ask <code>@ada</code> (see <code>#12</code>).",
		"See https://example.com/a, then": "See <code>https://example.com/a</code>, then",
		"List<T> has a_b, *p and x[i]":    "List&lt;T&gt; has a_b, *p and x[i]",
		"请通知@ada检查数组":                     "请通知<code>@ada</code>检查数组",
		"``a ` b`` and C#":                "<code>a ` b</code> and C#",
		"First.\n/sotto ignore":           "First.\n<code>/sotto</code> ignore",
		"Try:\n```go\nif a < b {\n```\n!": "Try:</p>\n<pre><code>if a &lt; b {\n</code></pre>\n<p>!",
	} {
		body := render.Comment{Finding: models.Finding{Evidence: in}}.Body(0)
		expect.Contains(t, toHTML(t, body), "<strong>Evidence:</strong> "+want+"</p>")
	}
}

func TestSuggestionIsExactOrAbsent(t *testing.T) {
	for suggestion, want := range map[string]string{
		"\t```go  \n\n @x":       "````suggestion\n\t```go  \n\n @x\n````",
		"a\r\nb\r":               "```suggestion\na\r\nb\r\n```",
		"// a\n/* b */":          "```suggestion\n// a\n/* b */\n```",
		"/sotto ignore":          "```diff\n-old\n+/sotto ignore\n```",
		marker:                   "",
		"a\rb":                   "",
		"\u202eb":                "",
		"caf\xe9":                "",
		strings.Repeat("x", 2e4): "",
	} {
		body := render.Comment{Finding: models.Finding{Code: "old", Suggestion: suggestion}, Suggest: true}.Body(0)
		expect.Contains(t, body, want)
		if want == "" && strings.Contains(body, "```") {
			t.Errorf("%.20q was not left out:\n%s", suggestion, body)
		}
	}
}

func TestSummary(t *testing.T) {
	const head = "0123456789abcdef"
	clean := models.Report{Complete: true, Verdict: models.VerdictPass, Summary: "No findings.", Usage: report().Usage}
	equal(t, render.Summary{Marker: marker, Head: head, Report: clean}.Body(0),
		marker+"\n\n### sotto review of `0123456789`\n\n**Verdict: pass.** No findings.")
	equal(t, render.Summary{Marker: marker, Head: head, Report: clean, Partial: true}.Body(0),
		marker+"\n\n### sotto review of `0123456789`\n\nThe paths that were asked for have nothing to report. "+
			"The status is still that of the last review of the whole change.")

	r := report()
	r.Verdict, r.Summary, r.Notices = models.VerdictFail, "2 findings and 1 note open.", []string{"It lapsed."}
	r.Findings[0].URL, r.Notes[0].ID = "https://f.test/1#c2", "0123abcd"
	r.Earlier = []models.Finding{{
		Path: "a.go", StartLine: 2, Severity: models.SeverityBlocker, Title: "It leaks", URL: "https://f.test/1#c1",
		Fails: true,
	}}
	r.Dropped[0] = models.Finding{
		Path: "b.go", StartLine: 5, Severity: models.SeverityMajor, Title: "It may race", Confidence: 70, NearMiss: true,
	}
	equal(
		t,
		render.Summary{Marker: marker, Head: head, DiffURL: "https://f.test/1/files", Report: r, Fixed: 1}.Body(0),
		marker+ticked(`

### sotto review of ´0123456789´

**Verdict: fail.** 2 findings and 1 note open.

> **Warning:** Split this change.

**Open**

- **Blocker:** It leaks, at ´a.go:2´ ([comment](https://f.test/1#c1)). It must be fixed or dismissed.
- **Major:** The loop reads past the end, at ´cart/total.go:9-10´, ´cart/tax.go:4´ ([comment](https://f.test/1#c2))
- **Minor:** The list is copied, at ´cart/total.go:3´ ([diff](https://f.test/1/files)), ID ´0123abcd´. It is a note.

To dismiss a finding, someone with write access can resolve its thread, or reply ´/sotto ignore´ there. `+
			`For one with no thread, comment ´/sotto ignore ID´ here.

<details>
<summary>Details of the 1 finding with no comment</summary>

#### ´cart/total.go:3´

**Minor:** The list is copied (performance, confidence 0)

</details>

**Fixed so far:** 1 finding

**Not read in full**

- failed, model error (timed out): ´cart/tax.go´

**Skipped**

- lockfile: ´go.sum´

<details>
<summary>Less certain, and not counted: 1 possible defect</summary>

#### ´b.go:5´

**Major:** It may race (confidence 70)

</details>`),
	)

	expect.Contains(t, render.Summary{Report: report()}.Body(0),
		"#### `cart/total.go:9-10`", "Stop one earlier.", "```diff\n")
}

func TestLongBodiesKeepWhatMatters(t *testing.T) {
	r := report()
	r.Findings[0].Evidence = strings.Repeat("範囲外 ", 5000)
	r.Notes = slices.Repeat(r.Notes, 500)
	for body, wants := range map[string][]string{
		render.Comment{Marker: marker, Finding: r.Findings[0], Suggest: true}.Body(2000): {
			marker, "範囲外…", "Stop one earlier.", "```suggestion\n" + finding().Suggestion + "\n```",
		},
		render.Summary{Marker: marker, Report: r}.Body(2000): {
			marker, "incomplete", "cart/tax.go", "more, not shown", "The loop reads past the end",
		},
	} {
		expect.Contains(t, body, wants...)
		if n := utf8.RuneCountInString(body); n > 2000 || n < 1200 {
			t.Errorf("the body has %d characters, for a limit of 2000", n)
		}
	}
}

func TestMarkdown(t *testing.T) {
	expect.Contains(t, written(t, func(w io.Writer) error { return render.Markdown(w, report()) }),
		"#### `cart/total.go:9-10`\n\n**Major:** The loop reads past the end (bug, confidence 91)",
		"10 | \t\tsum += items[i]\n```", "```diff\n", "The list is copied", "`go.sum`", "2 candidates dropped",
		"900 tokens in")
}
