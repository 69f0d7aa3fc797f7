package render

import (
	"fmt"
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

// A document collects blocks of Markdown.
//
// Untrusted text is shortened before it is escaped, and finished Markdown is
// never cut, so no limit can leave a fence or a span open.
type document struct {
	// room is the most characters of any one untrusted field. The lengths of
	// lists follow from it.
	room   int
	blocks []string
}

// fit returns marker and then the roomiest document that keeps the whole within
// limit characters. A limit of 0 is none. The marker is kept in any case.
func fit(marker string, limit int, build func(*document)) string {
	for room := commentRoom; room > 0; room = room * 3 / 4 {
		d := &document{room: room}
		d.add(marker)
		build(d)
		if body := d.String(); limit <= 0 || utf8.RuneCountInString(body) <= limit {
			return body
		}
	}
	return marker
}

func (d *document) String() string { return strings.Join(d.blocks, "\n\n") }

// add appends a block that is already safe, unless it is empty.
func (d *document) add(block string) {
	if block != "" {
		d.blocks = append(d.blocks, block)
	}
}

func (d *document) inline(text string) string { return inline(shorten(text, d.room)) }

func (d *document) span(text string) string { return span(shorten(text, d.room)) }

// items is the most entries that a list may have.
func (d *document) items() int { return d.room / roomPerItem }

// labelled appends untrusted prose after a label, unless it is blank.
func (d *document) labelled(label, text string) {
	if text = paragraphs(shorten(text, d.room)); text != "" {
		d.add("**" + label + ":** " + text)
	}
}

// list appends a titled list of n items, and counts those that have no room.
func (d *document) list(title string, n int, item func(i int) string) {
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
	d.add("**" + title + "**")
	d.add(strings.Join(lines, "\n"))
}

// warnings appends every warning, however little room there is, set off as a quote.
func (d *document) warnings(warnings []string) {
	for _, warning := range warnings {
		d.add("> **Warning:** " + d.inline(warning))
	}
}

// headline returns a finding's severity and title.
func (d *document) headline(f models.Finding) string {
	severity := inline(string(f.Severity))
	if severity != "" && isAlnum(severity[0]) {
		severity = strings.ToUpper(severity[:1]) + severity[1:]
	}
	return strings.TrimSpace("**" + severity + ":** " + d.inline(f.Title))
}

// explain appends a finding's evidence, fix, change and other places.
func (d *document) explain(f models.Finding, applicable bool) {
	d.labelled("Evidence", f.Evidence)
	d.labelled("Fix", f.Fix)
	if block := change(f, applicable); utf8.RuneCountInString(block) <= changeRoom*d.room {
		d.add(block)
	}
	if len(f.AlsoAt) > 0 {
		d.add("**Also at:** " + some(otherPlaces(f), d.items(), d.span))
	}
}

// verdict appends the report's verdict, its summary and its warnings.
func (d *document) verdict(r models.Report) {
	if label := verdictLabel(r); label != "" {
		d.add("**" + label + "** " + d.inline(r.Summary))
	} else {
		d.add(d.inline(r.Summary))
	}
	d.warnings(r.Warnings)
}

// findings appends findings in full, each under its place.
func (d *document) findings(findings []models.Finding) {
	shown := min(len(findings), d.items())
	for _, f := range findings[:shown] {
		d.add("#### " + d.span(location(f.Path, f.StartLine, f.EndLine)))
		d.add(d.headline(f) + " (" + d.inline(facts(f)) + ")")
		if code := listing("", numbered(f, "\t")); utf8.RuneCountInString(code) <= d.room {
			d.add(code)
		}
		d.explain(f, false)
	}
	if rest := len(findings) - shown; rest > 0 {
		d.add(count(rest, "more finding") + ", not shown.")
	}
}

// brief appends a list of findings by their titles and places alone.
func (d *document) brief(title string, findings []models.Finding) {
	d.list(title, len(findings), func(i int) string {
		return d.headline(findings[i]) + " (" + some(places(findings[i]), skippedShown, d.span) + ")"
	})
}

// unread appends the files that were not read in full, with the reasons.
func (d *document) unread(files []models.FileReport) {
	missed, screened, skipped := unreadFiles(files)
	d.list("Not read in full", len(missed), func(i int) string { return d.group(missed[i], d.items()) })
	d.list("Only screened", len(screened), func(i int) string { return d.group(screened[i], d.items()) })
	d.list("Skipped", len(skipped), func(i int) string { return d.group(skipped[i], min(skippedShown, d.items())) })
}

func (d *document) group(g fileGroup, shown int) string {
	return d.inline(g.why) + ": " + some(g.paths, shown, d.span)
}
