//go:build unix

package fix_test

import (
	"fmt"
	"strings"
	"testing"

	"sotto/internal/fix"
	"sotto/internal/fixrecord"
	"sotto/internal/render"
	"sotto/internal/testbed/expect"
)

func TestCommentsAreClassified(t *testing.T) {
	p := newProject(t, nil)
	p.PlanOnly, p.Comments = true, nil
	cases := []struct {
		answer, path string
		finding      bool
		want         string
	}{
		{answer: classAnswer("fix", true, "results"), want: "planned fix, test first"},
		{answer: classAnswer("fix", false, "style"), want: "planned fix"},
		{answer: classAnswer("fix", true, "results"), path: "test_m.py", want: "planned fix"},
		{answer: classAnswer("suggestion", true, "style"), want: "planned suggestion"},
		{answer: classAnswer("suggestion", false, "style"), want: "discussion suggestion: It was taken for an optional"},
		{answer: classAnswer("question", true, "results"), want: "discussion question: It was taken for a question"},
		{answer: classAnswer("nit", true, "style"), want: "discussion nit: It was taken for a nit"},
		{answer: classAnswer("out_of_scope", true, "style"), want: "discussion out_of_scope: It was taken for out of"},
		{answer: classAnswer("nit", false, "results"), finding: true, want: "planned fix, test first"},
		{answer: "no JSON", want: "needs-human fix: The model could not say"},
		{path: "gone.py", want: "needs-human fix: Its file is not in the commit"},
		{want: "needs-human fix: One run takes up 11 comments"},
	}
	p.Settings.Fix.Tasks = len(cases) - 1
	for i, c := range cases {
		comment := commentOn(fmt.Sprint(i), fmt.Sprint("Comment ", i))
		comment.Finding = c.finding
		if c.path != "" {
			comment.Path = c.path
		}
		p.model.classes[comment.Text] = c.answer
		p.Comments = append(p.Comments, comment)
	}
	record := p.run()
	for i, c := range cases {
		task := record.Tasks[i]
		got := fmt.Sprint(task.State, " ", task.Class)
		if task.Behaviour {
			got += ", test first"
		}
		if outcome := task.Outcome(); outcome != "" {
			got += ": " + outcome
		}
		if got != c.want && (!strings.Contains(c.want, ":") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("comment %d: got %q, want %q", i, got, c.want)
		}
	}
	expect.Equal(t, "calls", len(p.model.prompts), len(cases)-2)
	expect.Equal(t, "the branch", p.branch(), "")
}

func TestAPlanNeedsNoTestCommand(t *testing.T) {
	p := newProject(t, files{"pyproject.toml": "\n"})
	p.Settings.Commands.Test = ""
	p.refuses("no test command is set", "python3 -m pytest")
	expect.Equal(t, "calls before the refusal", len(p.model.prompts), 0)

	p.PlanOnly = true
	p.Comments[0].Text += "\x1b[2J"
	var out strings.Builder
	expect.NoError(t, fix.WriteText(&out, p.run(), render.Options{}))
	expectText(t, out.String(), "m.py:2  planned  fix, from ada\n", `Comment:  This squares it.\x1b[2J`,
		"Expected: It doubles.", "Verify:   no test command is set, with a test that fails first", "weaken no test")
}

func TestNothingIsRunWithoutATask(t *testing.T) {
	p := newProject(t, nil)
	p.Settings.Commands.Test = "exit 127"
	p.Comments = []fixrecord.Comment{commentOn("1", "Why not a shift?")}
	record := p.run()
	expectStates(t, record, fixrecord.Discussion)
	expectText(t, fix.Summary(record, 0), "Nothing was pushed.", "**discussion** `m.py:2`")

	p.Comments = nil
	var out strings.Builder
	expect.NoError(t, fix.WriteText(&out, p.run(), render.Options{}))
	expect.Equal(t, "the text", out.String(), "There is no open comment to fix.\n")
	expectText(t, fix.Summary(p.run(), 0), "There is no open comment")
}
