package render

import (
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"
)

const (
	// A document's room is the most characters that any one untrusted field may have.
	// unlimited is the room of a document that is not a comment.
	unlimited = math.MaxInt / 8
	// commentRoom is the room of a comment, unless the forge's limit calls for less.
	commentRoom = 4000
	// roomPerItem turns room into the length of a list.
	roomPerItem = 40
	// suggestionRoom is how many times the room a suggested change may take.
	suggestionRoom = 4
)

// A Document collects blocks of Markdown.
//
// Untrusted text is shortened before it is escaped, and finished Markdown is
// never cut, so no limit can leave a fence or a span open.
type Document struct {
	room   int
	blocks []string
}

// Fit returns marker and then the document that build makes, in at most limit characters. It calls build again with
// less room until the result fits. A limit of 0 means no limit. The marker is kept in any case.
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

// Room returns the most characters that one untrusted field may have. The lengths of lists follow from it.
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
func (d *Document) Spans(items []string) string { return joinFirst(items, d.maxItems(), d.Span) }

// Diff returns an untrusted diff as a code block, and whether there is room for it.
func (d *Document) Diff(diff string) (block string, fits bool) {
	block = codeBlock("diff", codeLines(diff, "\t"))
	return block, utf8.RuneCountInString(block) <= d.room
}

// Prose appends untrusted prose, and keeps its lines and code blocks.
func (d *Document) Prose(text string) {
	d.Add(strings.TrimLeft(paragraphs(Shorten(text, d.room)), "\n"))
}

// maxItems is the most entries that a list may have.
func (d *Document) maxItems() int { return d.room / roomPerItem }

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
	for i := range min(n, d.maxItems()) {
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
