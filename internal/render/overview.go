package render

import (
	"strings"

	"sotto/models"
)

const (
	overviewTitle = "Overview, written by the model"
	// maxOverview is the most characters shown of an overview's summary. Each other part has half as many.
	maxOverview = 600
)

// An OverviewPart is one paragraph of an overview. Its label is trusted, and its text is not.
type OverviewPart struct{ Label, Text string }

// OverviewParts returns the parts that are not blank, each shortened. The overview may be nil.
func OverviewParts(o *models.Overview) (parts []OverviewPart) {
	if o == nil {
		return nil
	}
	short := ShortOverview(*o)
	for _, part := range []OverviewPart{
		{"What it does", short.Summary}, {"Look first", short.LookFirst}, {"Not in the description", short.Unmentioned},
	} {
		if part.Text != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// ShortOverview returns as much of an overview as is ever shown, with each part on one line. It is still untrusted.
func ShortOverview(o models.Overview) models.Overview {
	short := func(text string, limit int) string {
		text = strings.Join(strings.Fields(text), " ")
		if len([]rune(text)) <= limit+1 { // It may have been shortened before, and have an ellipsis.
			return text
		}
		return Shorten(text, limit)
	}
	return models.Overview{
		Summary:     short(o.Summary, maxOverview),
		LookFirst:   short(o.LookFirst, maxOverview/2),
		Unmentioned: short(o.Unmentioned, maxOverview/2),
	}
}

// overview appends the overview as a quote, so that none of it can pass for sotto's own words.
func (d *Document) overview(o *models.Overview) {
	lines := []string{"> **" + overviewTitle + "**"}
	for _, part := range OverviewParts(o) {
		lines = append(lines, "> **"+part.Label+":** "+inline(part.Text))
	}
	if len(lines) > 1 {
		d.Add(strings.Join(lines, "\n>\n"))
	}
}

func (t *Terminal) overview(o *models.Overview) {
	for i, part := range OverviewParts(o) {
		if i == 0 {
			t.Line(t.Paint(Bold, overviewTitle))
		}
		t.Prose("  ", Normal, part.Label+": "+part.Text)
	}
}
