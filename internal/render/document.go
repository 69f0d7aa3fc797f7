package render

import (
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"sotto/models"
)

const (
	// unlimited is the room of a document that is not a comment.
	unlimited = math.MaxInt / 8
	// commentRoom is the room of a comment that is within the forge's limit.
	commentRoom = 4000
	// roomPerItem turns room into the length of a list.
	roomPerItem = 40
	// changeRoom is how many times the room a suggested change may take.
	changeRoom = 4
)

// A Document collects blocks of Markdown.
//
// Untrusted text is shortened before it is escaped, and finished Markdown is
// never cut, so no limit can leave a fence or a span open.
type Document struct {
	// room is the most characters of any one untrusted field. The lengths of
	// lists follow from it.
	room   int
	blocks []string
}

// Fit returns marker and then the roomiest document that keeps the whole within
// limit characters. A limit of 0 is none. The marker is kept in any case.
func Fit(marker string, limit int, build func(*Document)) string {
	for room := commentRoom; room > 0; room = room * 3 / 4 {
		d := &Document{room: room}
		d.Add(marker)
		build(d)
		if body := d.String(); limit <= 0 || utf8.RuneCountInString(body) <= limit {
			return body
		}
	}
	return marker
}

// WriteMarkdown writes the document that build makes, with no limit on its length.
func WriteMarkdown(w io.Writer, build func(*Document)) error {
	d := &Document{room: unlimited}
	build(d)
	return write(w, d.String()+"\n")
}

// Room is the most characters that one untrusted field may have.
func (d *Document) Room() int { return d.room }

func (d *Document) String() string { return strings.Join(d.blocks, "\n\n") }

// Add appends a block that is already safe, unless it is empty.
func (d *Document) Add(block string) {
	if block != "" {
		d.blocks = append(d.blocks, block)
	}
}

// Inline returns untrusted text as one line of Markdown.
func (d *Document) Inline(text string) string { return inline(Shorten(text, d.room)) }

// Span returns untrusted text as a code span.
func (d *Document) Span(text string) string { return span(Shorten(text, d.room)) }

// Spans returns as many items as there is room for, each as a code span, and counts the rest.
func (d *Document) Spans(items []string) string { return some(items, d.items(), d.Span) }

// Diff returns an untrusted diff as a code block, and whether there is room for it.
func (d *Document) Diff(diff string) (block string, fits bool) {
	block = listing("diff", codeLines(diff, "\t"))
	return block, utf8.RuneCountInString(block) <= d.room
}

// Prose appends untrusted prose, and keeps its lines and code blocks.
func (d *Document) Prose(text string) {
	d.Add(strings.TrimLeft(paragraphs(Shorten(text, d.room)), "\n"))
}

// items is the most entries that a list may have.
func (d *Document) items() int { return d.room / roomPerItem }

// Labelled appends untrusted prose after a label, unless it is blank.
func (d *Document) Labelled(label, text string) {
	if text = paragraphs(Shorten(text, d.room)); text != "" {
		d.Add("**" + label + ":** " + text)
	}
}

// List appends a titled list of n items, and counts those that have no room.
func (d *Document) List(title string, n int, item func(i int) string) {
	if n == 0 {
		return
	}
	var lines []string
	for i := range min(n, d.items()) {
		lines = append(lines, "- "+item(i))
	}
	if rest := n - len(lines); rest > 0 {
		lines = append(lines, fmt.Sprintf("- %d more, not shown", rest))
	}
	d.Add("**" + title + "**")
	d.Add(strings.Join(lines, "\n"))
}

// Warnings appends every warning, however little room there is, set off as a quote.
func (d *Document) Warnings(warnings []string) {
	for _, warning := range warnings {
		d.Add("> **Warning:** " + d.Inline(warning))
	}
}

// headline returns a finding's severity and title.
func (d *Document) headline(f models.Finding) string {
	severity := inline(string(f.Severity))
	if severity != "" && isAlnum(severity[0]) {
		severity = strings.ToUpper(severity[:1]) + severity[1:]
	}
	return strings.TrimSpace("**" + severity + ":** " + d.Inline(f.Title))
}

// explain appends a finding's evidence, fix, change and other places.
func (d *Document) explain(f models.Finding, applicable bool) {
	d.Labelled("Evidence", f.Evidence)
	d.Labelled("Fix", f.Fix)
	if block := change(f, applicable); utf8.RuneCountInString(block) <= changeRoom*d.room {
		d.Add(block)
	}
	if len(f.AlsoAt) > 0 {
		d.Add("**Also at:** " + d.Spans(otherPlaces(f)))
	}
}

// verdict appends the report's verdict, its summary and its warnings.
func (d *Document) verdict(r models.Report) {
	if label := verdictLabel(r); label != "" {
		d.Add("**" + label + "** " + d.Inline(r.Summary))
	} else {
		d.Add(d.Inline(r.Summary))
	}
	d.Warnings(r.Warnings)
}

// Findings appends findings in full, each under its place.
func (d *Document) Findings(findings []models.Finding) {
	shown := min(len(findings), d.items())
	for _, f := range findings[:shown] {
		d.Add("#### " + d.Span(Location(f.Path, f.StartLine, f.EndLine)))
		d.Add(d.headline(f) + " (" + d.Inline(facts(f)) + ")")
		if code := listing("", numbered(f, "\t")); utf8.RuneCountInString(code) <= d.room {
			d.Add(code)
		}
		d.explain(f, false)
	}
	if rest := len(findings) - shown; rest > 0 {
		d.Add(Count(rest, "more finding") + ", not shown.")
	}
}

// brief appends a list of findings by their titles and places alone.
func (d *Document) brief(title string, findings []models.Finding) {
	d.List(title, len(findings), func(i int) string {
		return d.headline(findings[i]) + " (" + some(places(findings[i]), skippedShown, d.Span) + ")"
	})
}

// unread appends the files that were not read in full, with the reasons.
func (d *Document) unread(files []models.FileReport) {
	missed, screened, skipped := unreadFiles(files)
	d.List("Not read in full", len(missed), func(i int) string { return d.group(missed[i], d.items()) })
	d.List("Only screened", len(screened), func(i int) string { return d.group(screened[i], d.items()) })
	d.List("Skipped", len(skipped), func(i int) string { return d.group(skipped[i], min(skippedShown, d.items())) })
}

func (d *Document) group(g fileGroup, shown int) string {
	return d.Inline(g.why) + ": " + some(g.paths, shown, d.Span)
}
