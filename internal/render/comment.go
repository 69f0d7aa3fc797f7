package render

import (
	"regexp"

	"sotto/models"
)

// shortCommit is how much of a commit's name people are shown.
const shortCommit = 10

// A Comment is the content of one inline comment.
type Comment struct {
	// Marker is the body's first line. It is trusted, and written as it is.
	Marker  string
	Finding models.Finding
	// Suggest asks for a block that the forge can apply. The comment must then
	// stand on exactly the finding's lines.
	Suggest bool
}

// Body returns the comment's Markdown, in at most limit characters unless the
// marker alone is longer. A limit of 0 is none.
func (c Comment) Body(limit int) string {
	f := c.Finding
	return Fit(c.Marker, limit, func(d *Document) {
		d.Add(d.headline(f))
		d.findingDetails(f, c.Suggest)
		lines := ""
		if f.EndLine > f.StartLine {
			lines = "lines " + lineRange(f.StartLine, f.EndLine) + ", "
		}
		d.Add("_sotto: " + lines + d.Inline(categoryAndConfidence(f)) + "._")
	})
}

// plainURL matches an address that cannot break out of a link.
var plainURL = regexp.MustCompile(`^https?://[\w.~:/#%\[\]-]+$`)

// Link returns a link in brackets after a space, or "" for an odd address.
func Link(text, url string) string {
	if !plainURL.MatchString(url) {
		return ""
	}
	return " ([" + text + "](" + url + "))"
}

// ReviewBody returns the text of the review that holds the inline comments. It
// gives no count, as it outlives them where a review cannot be deleted.
func ReviewBody(head string) string {
	return "sotto review of " + Commit(head)
}

// Commit returns the start of a commit's hash as a code span.
func Commit(name string) string { return span(name[:min(len(name), shortCommit)]) }
