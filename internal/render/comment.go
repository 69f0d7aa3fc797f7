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
	return fit(c.Marker, limit, func(d *document) {
		d.add(d.headline(f))
		d.explain(f, c.Suggest)
		lines := ""
		if f.EndLine > f.StartLine {
			lines = "lines " + lineRange(f.StartLine, f.EndLine) + ", "
		}
		d.add("_sotto: " + lines + d.inline(facts(f)) + "._")
	})
}

// A Summary is the content of a pull request's one summary comment. It shows
// nothing that differs between two runs with the same result, such as timings.
type Summary struct {
	// Marker is the body's first line. It is trusted, and written as it is.
	Marker string
	// Head is the commit that was reviewed.
	Head   string
	Report models.Report
	// Moved holds the findings that could not be inline comments.
	Moved []models.Finding
	// Earlier holds the open comments from earlier commits, and Fixed counts those that were fixed.
	Earlier []Open
	Fixed   int
	// Holding holds the findings that hold the pull request back but have no thread to dismiss them in.
	Holding []Open
}

// An Open finding is one that is neither fixed nor dismissed.
type Open struct {
	Path     string
	Severity models.Severity
	// Title and ID are known if it has no comment, and URL if it has an earlier one.
	Title, ID, URL string
}

// plainURL matches an address that cannot break out of a link.
var plainURL = regexp.MustCompile(`^https?://[\w.~:/#%\[\]-]+$`)

func (d *document) open(o Open) string {
	line := d.headline(models.Finding{Severity: o.Severity, Title: o.Title})
	if o.ID != "" {
		return line + " (" + d.span(o.Path) + "): " + span("/sotto ignore "+o.ID)
	}
	return line + " " + d.span(o.Path) + link("comment", o.URL)
}

// link returns a link in brackets after a space, or "" for an odd address.
func link(text, url string) string {
	if !plainURL.MatchString(url) {
		return ""
	}
	return " ([" + text + "](" + url + "))"
}

// Body returns the summary's Markdown, within limit as for a Comment.
func (s Summary) Body(limit int) string {
	return fit(s.Marker, limit, func(d *document) {
		d.add("### " + ReviewBody(s.Head))
		d.verdict(s.Report)
		d.list("Still open from earlier commits", len(s.Earlier), func(i int) string { return d.open(s.Earlier[i]) })
		if s.Fixed > 0 {
			d.add("**Fixed so far:** " + count(s.Fixed, "finding"))
		}
		d.list("These hold the pull request back until they are fixed or dismissed", len(s.Holding), func(i int) string { return d.open(s.Holding[i]) })
		d.unread(s.Report.Files)
		d.notes(s.Report.Notes)
		if len(s.Moved) > 0 {
			d.add("**" + count(len(s.Moved), "finding") + " could not be placed on the diff**")
			d.findings(s.Moved)
		}
	})
}

// ReviewBody returns the text of the review that holds the inline comments. It
// gives no count, as it outlives them where a review cannot be deleted.
func ReviewBody(head string) string {
	return "sotto review of " + commit(head)
}

func commit(name string) string { return span(name[:min(len(name), shortCommit)]) }
