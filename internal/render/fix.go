package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"sotto/internal/fixrecord"
	"sotto/internal/walk"
)

// outcome says what became of a comment, after its state.
func outcome(t fixrecord.Task) string { return strings.TrimSpace(t.Account() + " " + t.Proof()) }

func place(c fixrecord.Comment) string {
	if c.Line == 0 {
		return c.Path
	}
	return location(c.Path, c.Line, c.Line)
}

// FixText writes a run of sotto fix, or its plan, for a terminal.
func FixText(w io.Writer, r fixrecord.Record, opts Options) error {
	s := &screen{opts: opts}
	for _, line := range codeLines(r.Patch, "\t") {
		st := normal
		if line != "" {
			st = map[byte]style{'+': green, '-': red, '@': cyan}[line[0]]
		}
		s.line(s.paint(st, line))
	}
	for _, t := range r.Tasks {
		s.gap()
		st := map[fixrecord.State]style{
			fixrecord.Fixed: green, fixrecord.Partial: boldYellow, fixrecord.NeedsHuman: boldRed,
		}[t.State]
		s.line(s.paint(cyan, visible(place(t.Comment))) + "  " + s.paint(st, string(t.State)) + "  " +
			s.paint(faint, Plain(t.Class+", from "+t.Comment.Author)))
		s.prose("  Comment:  ", normal, shorten(t.Comment.Text, 200))
		s.prose("  Result:   ", normal, outcome(t))
		if t.State == fixrecord.Planned {
			s.prose("  Expected: ", normal, t.Expected)
			s.prose("  Verify:   ", normal, cmp.Or(t.Verify, "no test command is set")+
				map[bool]string{true: ", with a test that fails first"}[t.Behaviour])
			s.prose("  Limits:   ", normal, strings.Join(t.Constraints, " "))
		}
	}
	s.gap()
	if len(r.Tasks) == 0 {
		s.line("There is no open comment to fix.")
	}
	s.prose("Failing before the fixes: ", normal, some(r.Failing, skippedShown, visible))
	s.warnings(r.Flags)
	for _, refusal := range r.Refusals {
		s.prose("Refused: ", boldRed, refusal)
	}
	return write(w, s.text.String())
}

func (d *document) tasks(r fixrecord.Record) {
	d.list("Comments", len(r.Tasks), func(i int) string {
		t := r.Tasks[i]
		return "**" + string(t.State) + "** " + d.span(place(t.Comment)) + link("comment", t.Comment.URL) + ": " +
			d.inline(outcome(t))
	})
	d.list("Refused", len(r.Refusals), func(i int) string { return d.inline(r.Refusals[i]) })
	d.list("Look at these", len(r.Flags), func(i int) string { return d.inline(r.Flags[i]) })
	d.list("Failing before the fixes", len(r.Failing), func(i int) string { return d.span(r.Failing[i]) })
}

// FixDraft is the description of the draft pull request with the fixes for another.
// Until there is a walkthrough of them, walk is nil.
func FixDraft(r fixrecord.Record, walk *walk.Walk, number, limit int) string {
	return fit("", limit, func(d *document) {
		d.add(fmt.Sprintf("A model wrote these commits for the review comments on #%d, at %s. sotto ran the tests on "+
			"each. Read them before you merge.",
			number, commit(r.Base)))
		d.tasks(r)
		if walk != nil {
			d.toDiscuss(walk.Comments, nil)
			d.add("## Walkthrough")
			d.qualify(*walk)
			d.steps(walk.Steps)
		}
	})
}

// FixAnswer answers "/sotto fix".
func FixAnswer(r fixrecord.Record, limit int) string {
	return fit("", limit, func(d *document) {
		switch {
		case r.Draft != "":
			d.add("The fixes are ready to read" + link("draft", r.Draft) + ".")
		case len(r.Tasks) == 0:
			d.add("There is no open comment on the code from sotto, or from someone with write access.")
		default:
			d.add("Nothing was pushed.")
		}
		d.tasks(r)
	})
}

// FixReply answers one comment.
func FixReply(t fixrecord.Task, draft string) string {
	d := &document{room: commentRoom}
	head := "**" + string(t.State) + "**"
	if t.Commit != "" {
		head += " in " + commit(t.Commit) + link("draft", draft)
	}
	d.add(head + ": " + d.inline(outcome(t)))
	return d.String()
}
