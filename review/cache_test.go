package review_test

import (
	"fmt"
	"strings"
	"testing"

	"sotto/inference"
	"sotto/internal/cache"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
	"sotto/review"
)

func TestAPushSendsOnlyTheFileThatItTouched(t *testing.T) {
	repo := gitrepo.New(t)
	commit := func(headerLines int, added func(file int) string) {
		for i := range 10 {
			repo.Write(fmt.Sprintf("f%d.go", i), fmt.Sprintf("package p\n\n%s%sfunc f%d() {\n\tstart()\n%s}\n",
				strings.Repeat("// Header.\n", headerLines), strings.Repeat("var _ = 0\n", 30), i, added(i)))
		}
		repo.Commit("Work")
	}
	nothing, work := func(int) string { return "" }, func(i int) string { return fmt.Sprintf("\twork(%d)\n", i) }
	answers := cache.New(t.TempDir(), 1<<20)
	push := func(title string) (*fake, models.Report) {
		in := withRepository(t, input(), repo)
		in.Change.Title, in.Policy.Screen = title, true
		in.Policy.Context = []models.Relation{models.RelationCallers, models.RelationADRs, models.RelationDefinitions}
		model := claiming(claim{Quote: "work(3)"})
		reviewer := screening(model)
		reviewer.Cache = answers
		return model, runWith(t, reviewer, in)
	}

	commit(0, nothing)
	repo.Git("switch", "--quiet", "--create", "first")
	commit(0, work)
	model, first := push("Work")
	equal(
		t,
		"at first",
		[2]string{model.counts(), placements(first)},
		[2]string{"screen 10, finder 1, judge 1", "f3.go:35"},
	)

	// A rebase moves every file's lines, to numbers with more digits.
	repo.Git("switch", "--quiet", "main")
	commit(100, nothing)
	repo.Git("switch", "--quiet", "--create", "second")
	commit(100, func(i int) string { return strings.Replace(work(i), "work(7)", "rest(7)", 1) })
	model, second := push("Work")
	equal(t, "after the push", [2]string{model.counts(), placements(second)},
		[2]string{"screen 1, finder 0, judge 0", "f3.go:135"})
	expect.Contains(t, model.calls[0].Prompt, "rest(7)")
	equal(t, "calls and cached calls", [2]int{second.Usage.Calls, second.Usage.CachedCalls}, [2]int{1, 11})
	equal(t, "fingerprint", second.Findings[0].Fingerprint, first.Findings[0].Fingerprint)
}

func TestACachedAnswerFollowsTheLineThatItNamed(t *testing.T) {
	for _, view := range []string{"diff", "before_after"} {
		model := claiming(claim{Line: 3, Quote: "flush()"})
		reviewer := review.Reviewer{Model: model, Cache: cache.New(t.TempDir(), 1<<20)}
		for _, first := range []int{1, 3, 98} {
			in := input(edit("a.go", first, "+flush()", " wait()", "+flush()"))
			in.Policy.View = view
			equal(t, view, placements(runWith(t, reviewer, in)), fmt.Sprint("a.go:", first+2))
		}
		equal(t, view, model.counts(), "screen 0, finder 1, judge 1")
	}
}

func TestWhatOutdatesAnAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*review.Input, *fake)
		calls  int
	}{
		"the description": {func(in *review.Input, _ *fake) { in.Change.Description = "New" }, 1},
		"the title":       {func(in *review.Input, _ *fake) { in.Change.Title = "New" }, 1},
		"the issue":       {func(in *review.Input, _ *fake) { in.Change.Issue = "New" }, 1},
		"the repository":  {func(in *review.Input, _ *fake) { in.Repository = "other" }, 1},
		"its commits":     {func(in *review.Input, _ *fake) { in.Subjects = map[string][]string{"a.go": {"New"}} }, 1},
		"other commits":   {func(in *review.Input, _ *fake) { in.Subjects = map[string][]string{"b.go": {"New"}} }, 0},
		"another file": {func(in *review.Input, _ *fake) {
			in.Change.Files = append(in.Change.Files, steps("b.go", 1))
		}, 1},
		"the threshold": {func(in *review.Input, _ *fake) { in.Policy.MinConfidence = 50 }, 0},
		"the code":      {func(in *review.Input, _ *fake) { in.Change.Files[0] = edit("a.go", 1, " 1,", "+3,") }, 1},
		"its context":   {func(in *review.Input, _ *fake) { in.Change.Files[0] = edit("a.go", 1, " 7,", "+2,") }, 1},
		"the rules":     {func(in *review.Input, _ *fake) { in.Target = tree{"REVIEW.md": "Be odd."} }, 1},
		"the language":  {func(in *review.Input, _ *fake) { in.Policy.Language = "German" }, 1},
		"the digest":    {func(_ *review.Input, m *fake) { m.info.Digest = "new" }, 1},
		"the window":    {func(_ *review.Input, m *fake) { m.info.Window = 16384 }, 1},
	} {
		in, answers := input(edit("a.go", 1, " 1,", "+2,")), cache.New(t.TempDir(), 1<<20)
		runWith(t, review.Reviewer{Model: claiming(), Cache: answers}, in)
		model := claiming()
		c.change(&in, model)
		equal(t, name, runWith(t, review.Reviewer{Model: model, Cache: answers}, in).Usage.Calls, c.calls)
	}
}

func TestAFailedCallIsAskedAgain(t *testing.T) {
	model, in := claiming(claim{Quote: "step(1)"}), input(steps("a.go", 1))
	model.fail = failing(judge, "", inference.ErrUnavailable)
	reviewer := review.Reviewer{Model: model, Cache: cache.New(t.TempDir(), 1<<20)}
	runWith(t, reviewer, in)
	model.fail = nil
	equal(t, "placements", placements(runWith(t, reviewer, in)), "a.go:1")
	equal(t, "calls", model.counts(), "screen 0, finder 1, judge 2")
}

func TestAnUnusableGradeIsAskedAgain(t *testing.T) {
	model, in := claiming(claim{Quote: "step(1)"}), input(steps("a.go", 1))
	model.answers = map[string]inference.Answer{judge: {Text: "42"}}
	reviewer := review.Reviewer{Model: model, Cache: cache.New(t.TempDir(), 1<<20)}
	equal(t, "at first", placements(runWith(t, reviewer, in)), "a.go:1 unjudged")
	model.answers = nil
	equal(t, "later", placements(runWith(t, reviewer, in)), "a.go:1")
}

func TestAFileIsReviewedUnderItsOwnCommits(t *testing.T) {
	model, in := claiming(), input(edit("a.go", 1, "+pay()"), edit("b.go", 1, "+draw()"))
	in.Change.Description = "Pay\nDraw\nRefund"
	in.Subjects = map[string][]string{"a.go": {"Pay", "Refund"}, "b.go": {"Draw"}}
	run(t, model, in)
	expect.Contains(t, model.shown(finder, "pay()"), "> Pay", "> Refund")
	lacks(t, model.shown(finder, "pay()"), "Draw")
}
