package render

import (
	"io"

	"sotto/models"
)

// Markdown writes a report as a document that is safe to paste into a comment.
func Markdown(w io.Writer, r models.Report) error {
	d := &document{room: unlimited}
	d.add("## sotto review")
	d.verdict(r)
	d.findings(r.Findings)
	if len(r.Findings) > 0 {
		d.add("---")
	}
	d.brief("Still open from earlier reviews", r.Earlier)
	d.brief("Notes", r.Notes)
	d.unread(r.Files)
	d.nearMisses(r)
	d.add(droppedLine(r))
	d.add(inline(usageLine(r)))
	return write(w, d.String()+"\n")
}
