package render

import "sotto/models"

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
}

// Body returns the summary's Markdown, within limit as for a Comment.
func (s Summary) Body(limit int) string {
	return fit(s.Marker, limit, func(d *document) {
		d.add("### " + ReviewBody(s.Head))
		d.verdict(s.Report)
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
	return "sotto review of " + span(head[:min(len(head), shortCommit)])
}
