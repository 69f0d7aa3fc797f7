package tui

import (
	"context"
	"errors"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"sotto/internal/fixrecord"
	"sotto/internal/testbed/expect"
	"sotto/internal/walk"
	"sotto/models"
)

func TestTheReviewGivesWayToTheReader(t *testing.T) {
	r := newReader(t, threeSteps(), true)
	r.sees("1/3", "Explaining this step", "review waiting")
	r.end(r.called("a.go"), nil)
	r.sees("Why a.go", "How a.go", "Risks of a.go")
	r.end(r.called("b.go"), nil)
	r.called("review")
	r.sees("reviewing")

	r.converse("Why?", "Because.")
	r.called("review")
	r.keys("n")
	r.sees("Why b.go")
	next := r.called("c.go")
	r.doesNotSee("incomplete", "no findings")
	r.keys("n") // The step being prepared is not started again.
	r.end(next, nil)
	r.sees("Why c.go")

	review := r.called("review")
	review.report = models.Report{Complete: true}
	r.end(review, nil)
	r.sees("no findings")
}

func TestAJumpCancelsTheStepThatWasLeft(t *testing.T) {
	r := newReader(t, threeSteps(), false)
	r.called("a.go")
	r.keys("s", "G")
	r.sees("▸ 3   c.go")
	r.keys("enter")
	r.end(r.called("c.go"), nil)
	r.keys("n")
	r.sees("3/3", "That was the last step")
	r.keys("s", "g", "enter")
	r.doesNotSee("Not explained")
	r.called("a.go")
}

func TestFailuresAreShownAndRetried(t *testing.T) {
	r := newReader(t, threeSteps(), true)
	r.end(r.called("a.go"), errors.New("the model is down"))
	r.end(r.called("b.go"), nil)
	r.end(r.called("review"), errors.New("no slot"))
	r.sees("Not explained: the model is down", "review failed", "failed (r retries): no slot")

	r.keys("r")
	r.end(r.called("a.go"), nil)
	review := r.called("review")
	review.report = models.Report{
		Files: []models.FileReport{{Path: "b.go", Coverage: models.CoverageFailed, Detail: "too slow"}},
		Notes: []models.Finding{{Path: "far.go", StartLine: 9, Severity: models.SeverityMinor, Title: "In no step"}},
	}
	r.end(review, nil)
	r.sees("Why a.go", "1 finding, review incomplete", "1 file not read in full", "slow)", "In no step", "far.go:9")
}

func TestAnAnswerStreamsAndCanBeCancelled(t *testing.T) {
	r := newReader(t, explained(threeSteps()), false)
	r.keys("a", "Is it quick wrong", "ctrl+w", "backspace", "?!", "left", "backspace", "enter")
	c := r.called("ask")
	expect.Equal(t, "the question", c.question.Text, "Is it quick!")
	c.question.OnLook("read a.go")
	r.next()
	c.question.OnText(strings.Repeat("So far.\n", 40) + "The latest.")
	r.next()
	r.sees("The latest.", "esc cancel")
	r.keys("g")
	r.sees("↳ read a.go")

	r.keys("a", "Too soon", "enter")
	r.sees("still coming", "› Too soon")
	r.keys("ctrl+w", "ctrl+w", "esc", "esc", "G", "f")
	r.sees("Cancelled", "Only a finished answer")

	r.keys("r")
	c = r.called("ask")
	c.text, c.removed = "Yes.", 2
	r.end(c, nil)
	r.sees("removed 2 citations of lines that do not exist")
	r.doesNotSee("Cancelled")
	earlier := r.converse("Really?", "Really.").Earlier
	if len(earlier) != 1 || earlier[0].Question != "Is it quick!" || earlier[0].Text != "Yes." {
		t.Errorf("the follow-up came after %+v", earlier)
	}
	r.keys("n", "A", "And all of it?", "enter")
	q := r.called("ask").question
	expect.Equal(t, "the step and conversation", [2]int{q.Step, len(q.Earlier)}, [2]int{-1, 0})
}

func TestAQuestionHasALimit(t *testing.T) {
	r := newReader(t, explained(threeSteps()), false)
	r.keys("a", "kept")
	r.Update(tea.PasteMsg{Content: strings.Repeat("x", walk.MaxQuestionLength)})
	r.sees("may have 2000 characters", "› kept ")
}

func reviewed(t *testing.T) *reader {
	r := newReader(t, explained(threeSteps()), true)
	review := r.called("review")
	review.report = models.Report{
		Complete: true,
		Findings: []models.Finding{
			{
				Path: "a.go", StartLine: 2, EndLine: 2, Severity: models.SeverityMajor, Title: "It squares",
				Fix: "Multiply by two.",
			},
		},
		Notes: []models.Finding{
			{Path: "b.go", StartLine: 80, EndLine: 80, Severity: models.SeverityMinor, Title: "Called often"},
			{Path: "b.go", StartLine: 82, EndLine: 82, Severity: models.SeverityMinor, Title: "Called again"},
		},
	}
	r.end(review, nil)
	return r
}

func TestAFindingIsMarkedSelectedAndDismissed(t *testing.T) {
	r := reviewed(t)
	r.sees("3 findings", "▸  2 +     return n * n", "▸ major     It squares")
	r.keys("]]")
	r.sees("2/3", "▸  80 +", "●  82 +")
	r.keys("]")
	r.sees("●  80 +", "▸  82 +")

	r.opts.Dismiss = func(context.Context, models.Finding) error { return errors.New("the disk is full") }
	r.keys("d")
	r.sees("Not dismissed: the disk is full", "3 findings")
	var dismissed string
	r.opts.Dismiss = func(_ context.Context, f models.Finding) error {
		dismissed = f.Title
		return nil
	}
	r.keys("d")
	expect.Equal(t, "dismissed", dismissed, "Called again")
	r.sees("sotto learned", "2 findings")
	r.keys("j")
	r.doesNotSee("Called again", "▸  82", "●  82")
}

func TestAdviceIsQueuedOnceAndNeverLost(t *testing.T) {
	r := reviewed(t)
	r.keys("f", "f")
	r.sees("1 to fix", "Queued for sotto fix at a.go:2")
	r.keys("]]", "f", "u", "p")
	r.converse("What now?", "Use a shift at a.go:3.")
	refusal := errors.New("no test command is set")
	r.opts.CanFix = func(context.Context, fixrecord.Comment) error { return refusal }
	r.keys("f", "q")
	r.sees("Cannot fix: no test command is set", "1 to fix")
	expect.Equal(t, "quitting past a refusal", r.quitting, false)

	tasks := r.distinctTasks()
	if len(tasks) != 2 || tasks[0].ID == tasks[1].ID {
		t.Fatalf("the tasks are %+v", tasks)
	}
	expect.Equal(t, "the tasks", tasks, []Task{
		{Comment: fixrecord.Comment{
			ID: tasks[0].ID, Author: "sotto", Path: "a.go", Line: 2, Text: "It squares\n\nMultiply by two.", Finding: true,
		}},
		{Refused: refusal, Comment: fixrecord.Comment{
			ID: tasks[1].ID, Author: "sotto", Path: "a.go", Line: 3, Finding: true,
			Text: "Use a shift at a.go:3.\n\nThis advice answers the question: What now?",
		}},
	})
	_, cmd := r.Update(tea.KeyPressMsg{Code: 'q', Text: "q"})
	expect.Equal[tea.Msg](t, "the command", cmd(), tea.QuitMsg{})
}

func TestAFixBranchShowsItsRecord(t *testing.T) {
	fixes := explained(threeSteps())
	fixes.Comments = []walk.Fix{
		{
			Comment: fixrecord.Comment{ID: "1", Author: "owner", Path: "a.go", Line: 2, Text: "This squares it."},
			State:   fixrecord.Fixed,
			Read:    []string{"read a.go"}, Ran: []string{"test TestThree"}, Result: "2 tests passed.", Recorded: true,
		},
		{
			Comment: fixrecord.Comment{ID: "2", Path: "b.go", Text: "Why not a shift?"}, State: fixrecord.Discussion,
			Detail: "It is a question.", Recorded: true,
		},
		{Comment: fixrecord.Comment{ID: "3"}, State: fixrecord.Fixed, Commit: "abc"},
		{Comment: fixrecord.Comment{ID: "4", Path: "c.go", Line: 1}, State: fixrecord.Fixed, Commit: "def", Recorded: true},
	}
	fixes.Steps[0].Answers, fixes.Steps[1].Answers, fixes.Steps[2].Answers = fixes.Comments[:1], fixes.Comments[2:3],
		fixes.Comments[3:]
	r := newReader(t, fixes, false)
	r.sees("fixed       a.go:2, from owner", "This squares it.", "Read      read a.go", "Ran       test TestThree",
		"Result    2 tests passed.")
	r.doesNotSee("Why not a shift?", "claims")
	r.keys("n")
	r.sees("fixed       comment 3 (as its commit claims)")
	r.doesNotSee("Read")
	r.keys("n")
	r.sees("Read      only the code that it was given")
	r.keys("c")
	r.sees("To discuss (1)", "Why not a shift?", "It is a question.", "Fixed (3)", "Steps     1")
}
