package render

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"sotto/internal/fixrecord"
	"sotto/internal/walk"
)

// roomPerStep turns room into a number of steps, so that a short comment loses its diffs first.
const roomPerStep = 6

// WalkMarkdown writes a walkthrough as a document that is safe to paste into a comment.
func WalkMarkdown(w io.Writer, walk walk.Walk) error {
	d := &document{room: unlimited}
	d.add("## sotto walk")
	d.add(d.inline(walk.Title))
	d.walk(walk)
	return write(w, d.String()+"\n")
}

// WalkComment is a pull request's one folded walkthrough, within limit as for a Comment.
func WalkComment(marker, head string, walk walk.Walk, limit int) string {
	summary := "sotto walkthrough: " + count(len(walk.Steps), "step")
	if !walk.Complete {
		summary += ", incomplete"
	}
	return fit(marker, limit, func(d *document) {
		d.add("<details>\n<summary>" + summary + "</summary>")
		d.add("Of " + commit(head) +
			". A model wrote the explanations. Comment `/sotto ask QUESTION` for more, or `/sotto walk` to bring this " +
			"up to date.")
		d.walk(walk)
		d.add("</details>")
	})
}

func (d *document) walk(w walk.Walk) {
	d.qualify(w)
	d.list("Comments", len(w.Comments), func(i int) string {
		c := w.Comments[i]
		return "**" + inline(string(c.State)) + "** " + d.remark(c.Comment) + ". " + d.inline(c.Detail+" "+c.Result)
	})
	d.toDiscuss(w.Comments, w.Flags)
	d.steps(w.Steps)
	if len(w.Unplaced) > 0 {
		d.add("### Findings at no step")
		d.findings(w.Unplaced)
	}
}

func (d *document) qualify(w walk.Walk) {
	if !w.Complete {
		d.add("**This walkthrough is incomplete.**")
	}
	d.warnings(w.Warnings)
}

// remark names a comment, and quotes its start.
func (d *document) remark(c fixrecord.Comment) string {
	const shown = 160
	if c.Path == "" {
		return "comment " + d.span(c.ID)
	}
	return d.span(place(c)) + link("comment", c.URL) + ", from " + d.span(c.Author) + ": " +
		d.span(shorten(Plain(strings.ReplaceAll(c.Text, "**", "")), shown))
}

// toDiscuss lists the comments that are not fixed in full, and then the flags.
func (d *document) toDiscuss(comments []walk.Work, flags []string) {
	var points []string
	for _, c := range comments {
		if c.State != fixrecord.Fixed {
			points = append(points, d.remark(c.Comment))
		}
	}
	for _, flag := range flags {
		points = append(points, d.inline(flag))
	}
	d.list("Left to discuss", len(points), func(i int) string { return points[i] })
}

func (d *document) steps(steps []walk.Step) {
	if len(steps) == 0 {
		d.add("There is no change to explain.")
	}
	shown := min(len(steps), d.room/roomPerStep)
	for i, s := range steps[:shown] {
		d.add(fmt.Sprintf("### %d. %s (%s)", i+1, d.span(s.Title), s.Role))
		if s.Role == walk.Trivial {
			d.list(d.inline(s.Purpose), len(s.Hunks), func(i int) string {
				return strings.TrimSpace(d.hunkPlace(s.Hunks[i]) + " " + d.inline(s.Hunks[i].Note))
			})
		} else {
			d.explained(s)
		}
		for _, work := range s.Answers {
			d.work(work)
		}
		d.findings(s.Findings)
	}
	if rest := len(steps) - shown; rest > 0 {
		d.add("**" + count(rest, "more step") + ", not shown.** `sotto walk` prints them all.")
	}
}

func (d *document) hunkPlace(h walk.Hunk) string {
	return d.span(location(h.Path, h.StartLine, h.EndLine))
}

func (d *document) explained(s walk.Step) {
	for _, h := range s.Hunks {
		if code := listing("diff", codeLines(h.Diff, "\t")); utf8.RuneCountInString(code) <= d.room {
			d.add(d.hunkPlace(h) + "\n\n" + code)
		} else {
			d.add(d.hunkPlace(h) + " (too long to show here)")
		}
	}
	d.labelled("Purpose", s.Purpose)
	d.labelled("Approach", s.Approach)
	d.labelled("Impact", s.Impact)
	d.labelled("Not explained", s.Unexplained)
}

func (d *document) work(w walk.Work) {
	d.add("**Answers** " + d.remark(w.Comment) + " (" + inline(string(w.State)) + " in " + commit(w.Commit) + ")")
	if !w.Recorded {
		d.add("There is no record here of what was read and run.")
		return
	}
	read := "only the code that it was given"
	if len(w.Read) > 0 {
		read = some(w.Read, d.items(), d.span)
	}
	d.add("- **Looked at:** " + read + "\n- **Ran:** " + some(w.Ran, d.items(), d.span) + "\n- **Result:** " +
		d.inline(w.Result))
}

// AnswerMarkdown writes the answer to a question.
func AnswerMarkdown(w io.Writer, a walk.Answer) error {
	d := &document{room: unlimited}
	d.answer(a)
	return write(w, d.String()+"\n")
}

// AnswerComment answers "/sotto ask", within limit as for a Comment.
func AnswerComment(a walk.Answer, limit int) string {
	return fit("", limit, func(d *document) { d.answer(a) })
}

func (d *document) answer(a walk.Answer) {
	d.add(strings.TrimLeft(paragraphs(shorten(a.Text, d.room)), "\n"))
	if !a.Complete {
		d.add("**The answer was cut off at its limit.**")
	}
	if a.Removed > 0 {
		d.add("**sotto removed " + count(a.Removed, "citation") + " of lines that do not exist,** so check what is said.")
	}
	if len(a.Read) > 0 {
		d.add("**Looked at:** " + some(a.Read, d.items(), d.span))
	}
}
