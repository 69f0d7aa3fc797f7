package walk

import (
	"fmt"
	"io"
	"strings"

	"sotto/internal/fixrecord"
	"sotto/internal/render"
)

// roomPerStep turns a document's room into a number of steps. It is small, so that a comment that is too long loses
// its diffs before it loses any step.
const roomPerStep = 6

// WriteMarkdown writes the walkthrough as a document that is safe to paste into a comment.
func (w Walkthrough) WriteMarkdown(out io.Writer) error {
	return render.WriteMarkdown(out, func(d *render.Document) {
		d.Add("## sotto walk")
		d.Add(d.Inline(w.Title))
		w.addBody(d)
	})
}

// Comment returns the walkthrough of the commit head as one folded comment, of at most limit characters.
func (w Walkthrough) Comment(marker, head string, limit int) string {
	summary := "sotto walkthrough: " + render.Count(len(w.Steps), "step")
	if !w.Complete {
		summary += ", incomplete"
	}
	return render.Fit(marker, limit, func(d *render.Document) {
		d.Add("<details>\n<summary>" + summary + "</summary>")
		d.Add("Of " + render.Commit(head) + ". A model wrote the explanations. " +
			"Comment `/sotto ask QUESTION` for more, or `/sotto walk` to bring this up to date.")
		w.addBody(d)
		d.Add("</details>")
	})
}

// AddSection appends the walkthrough to a document that already lists the comments and the flags.
func (w Walkthrough) AddSection(d *render.Document) {
	addLeftToDiscuss(d, w.Comments, nil)
	d.Add("## Walkthrough")
	w.addWarnings(d)
	addSteps(d, w.Steps)
}

func (w Walkthrough) addBody(d *render.Document) {
	w.addWarnings(d)
	d.List("Comments", len(w.Comments), func(i int) string {
		c := w.Comments[i]
		return "**" + d.Inline(string(c.State)) + "** " + quoteComment(d, c.Comment) + ". " +
			d.Inline(c.Detail+" "+c.Result)
	})
	addLeftToDiscuss(d, w.Comments, w.Flags)
	addSteps(d, w.Steps)
	if len(w.Unplaced) > 0 {
		d.Add("### Findings at no step")
		d.Findings(w.Unplaced)
	}
}

func (w Walkthrough) addWarnings(d *render.Document) {
	if !w.Complete {
		d.Add("**This walkthrough is incomplete.**")
	}
	d.Warnings(w.Warnings)
}

// quoteComment names a comment, and quotes its start.
func quoteComment(d *render.Document, c fixrecord.Comment) string {
	const maxQuoted = 160
	if c.Path == "" {
		return "comment " + d.Span(c.ID)
	}
	start := render.Shorten(render.Plain(strings.ReplaceAll(c.Text, "**", "")), maxQuoted)
	return d.Span(render.Location(c.Path, c.Line, c.Line)) + render.Link("comment", c.URL) +
		", from " + d.Span(c.Author) + ": " + d.Span(start)
}

// addLeftToDiscuss lists the comments that are not fixed in full, and then the flags.
func addLeftToDiscuss(d *render.Document, fixes []Fix, flags []string) {
	var points []string
	for _, f := range fixes {
		if f.State != fixrecord.Fixed {
			points = append(points, quoteComment(d, f.Comment))
		}
	}
	for _, flag := range flags {
		points = append(points, d.Inline(flag))
	}
	d.List("Left to discuss", len(points), func(i int) string { return points[i] })
}

func addSteps(d *render.Document, steps []Step) {
	if len(steps) == 0 {
		d.Add("There is no change to explain.")
	}
	shown := min(len(steps), d.Room()/roomPerStep)
	for i, s := range steps[:shown] {
		d.Add(fmt.Sprintf("### %d. %s (%s)", i+1, d.Span(s.Title), s.Role))
		if s.Role == Trivial {
			d.List(d.Inline(s.Purpose), len(s.Hunks), func(i int) string {
				return strings.TrimSpace(d.Span(s.Hunks[i].location()) + " " + d.Inline(s.Hunks[i].Note))
			})
		} else {
			addExplanation(d, s)
		}
		for _, f := range s.Answers {
			addFix(d, f)
		}
		d.Findings(s.Findings)
	}
	if rest := len(steps) - shown; rest > 0 {
		d.Add("**" + render.Count(rest, "more step") + ", not shown.** `sotto walk` prints them all.")
	}
}

func (h Hunk) location() string { return render.Location(h.Path, h.StartLine, h.EndLine) }

func addExplanation(d *render.Document, s Step) {
	for _, h := range s.Hunks {
		if diff, fits := d.Diff(h.Diff); fits {
			d.Add(d.Span(h.location()) + "\n\n" + diff)
		} else {
			d.Add(d.Span(h.location()) + " (too long to show here)")
		}
	}
	d.Labelled("Purpose", s.Purpose)
	d.Labelled("Approach", s.Approach)
	d.Labelled("Impact", s.Impact)
	d.Labelled("Not explained", s.Unexplained)
}

func addFix(d *render.Document, f Fix) {
	d.Add(fmt.Sprintf("**Answers** %s (%s in %s)",
		quoteComment(d, f.Comment), d.Inline(string(f.State)), render.Commit(f.Commit)))
	if !f.Recorded {
		d.Add("There is no record here of what was read and run.")
		return
	}
	read := "only the code that it was given"
	if len(f.Read) > 0 {
		read = d.Spans(f.Read)
	}
	d.Add("- **Looked at:** " + read + "\n- **Ran:** " + d.Spans(f.Ran) + "\n- **Result:** " + d.Inline(f.Result))
}

// WriteMarkdown writes the answer as a document that is safe to paste into a comment.
func (a Answer) WriteMarkdown(out io.Writer) error { return render.WriteMarkdown(out, a.addBody) }

// Comment returns the answer as a reply to "/sotto ask", of at most limit characters.
func (a Answer) Comment(limit int) string { return render.Fit("", limit, a.addBody) }

func (a Answer) addBody(d *render.Document) {
	d.Prose(a.Text)
	if !a.Complete {
		d.Add("**The answer was cut off at its limit.**")
	}
	if a.Removed > 0 {
		d.Add("**sotto removed " + render.Count(a.Removed, "citation") +
			" of lines that do not exist,** so check what is said.")
	}
	if len(a.Read) > 0 {
		d.Add("**Looked at:** " + d.Spans(a.Read))
	}
}
