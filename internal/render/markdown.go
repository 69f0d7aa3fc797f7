package render

import (
	"io"

	"sotto/models"
)

// Markdown writes a report as a document that is safe to paste into a comment.
func Markdown(w io.Writer, r models.Report) error {
	return WriteMarkdown(w, func(d *Document) {
		d.Add("## sotto review")
		d.verdict(r)
		d.Findings(r.Findings)
		if len(r.Findings) > 0 {
			d.Add("---")
		}
		d.brief("Still open from earlier reviews", r.Earlier)
		d.brief("Notes", r.Notes)
		d.unread(r.Files)
		d.nearMisses(r)
		d.Add(droppedLine(r))
		d.Add(inline(usageLine(r)))
	})
}
