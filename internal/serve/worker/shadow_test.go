package worker_test

import (
	"net/http"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/internal/serve/queue"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
)

// expectNoWrite runs a job, and checks the fake GitHub's log of the requests that it sent.
func (f *fixture) expectNoWrite(pr forgebed.PR, task queue.Task) {
	f.t.Helper()
	before := len(f.bed.GitHub.Requests())
	expect.NoError(f.t, f.run(f.t.Context(), pr, task))
	for _, r := range f.bed.GitHub.Requests()[before:] {
		// A fetch and a GraphQL query are reads that use POST.
		if r.Method != http.MethodGet && !strings.HasSuffix(r.Path, "/git-upload-pack") &&
			!strings.HasSuffix(r.Path, "/graphql") {
			f.t.Errorf("in shadow mode it sent %s %s", r.Method, r.Path)
		}
	}
	// Resolving a thread is the one write that uses GraphQL.
	resolved, err := f.bed.Other.ThreadResolvers(f.t.Context(), pr.Ref)
	expect.NoError(f.t, err)
	expect.Equal(f.t, "resolved threads", len(resolved), 0)
}

func TestShadowModeWritesNothingAndLearnsNothing(t *testing.T) {
	f := onGitHub(t, "SOTTO_REVIEW_FAIL_ON=major", "SOTTO_REVIEW_REQUEST_CHANGES=true")
	pr := f.bed.OpenPullRequest(nil, files{"a.py": buggy, "b.py": "boom(\"blocker\")\n"})
	f.handle(pr) // This leaves comments to edit, threads to resolve and a request for changes to lift.
	f.configure("SOTTO_SHADOW=true")

	f.ignore(pr, "a.py")
	f.say(pr, "/sotto help", "/sotto dance", "/sotto review c.py", "/sotto fix", "/sotto walk", "/sotto ask Why?")
	pr.Push(files{"b.py": "calm()\n", "c.py": "boom(\"critical\")\n"})
	f.expectNoWrite(pr, queue.Task{})
	report, _, err := f.Store.Report(t.Context(), f.name(pr), pr.Head())
	expect.NoError(t, err)
	expect.Equal(t, "new and fixed findings", []int{len(report.Findings), len(report.Fixed)}, []int{1, 1})

	t.Log("A first review, a cancellation, a failure, a skip and a merge write nothing either.")
	fresh := f.bed.OpenPullRequest(nil, files{"d.py": "boom(\"blocker\")\n"})
	f.expectNoWrite(fresh, queue.Task{Cancelled: true})
	f.expectNoWrite(fresh, queue.Task{Retried: true, Crashes: 10})
	f.expectNoWrite(fresh, queue.Task{Retried: true})
	fresh.SetDraft(true)
	fresh.Push(files{"d.py": "calm()\n"})
	f.expectNoWrite(fresh, queue.Task{})
	pr.MergeAs(forgebed.Squash)
	f.expectNoWrite(pr, queue.Task{})
	fresh.SetDraft(false)
	fresh.MergeAs(forgebed.Squash)
	f.expectNoWrite(fresh, queue.Task{})
	expect.Equal(t, "outcomes, which are only of comments that were posted", len(f.outcomes()), 1)
	expect.Equal(t, "lessons", f.lessons(), map[string]string{})
}

func TestWhatWasReviewedInShadowModeIsPostedOnceItIsOff(t *testing.T) {
	onEachForge(t, func(t *testing.T, f *fixture) {
		pr := f.bed.OpenPullRequest(nil, files{"a.py": buggy})
		f.handle(pr)
		f.expectSwept()
		reports, err := f.Store.ListReports(t.Context(), 10)
		expect.NoError(t, err)
		expect.Equal(t, "one report is stored, as not posted", len(reports) == 1 && reports[0].Shadow, true)
		expect.Equal(t, "statuses and comments", len(f.bed.Statuses(pr.Head()))+len(f.inline(pr)), 0)

		calls := len(f.model.Calls())
		f.configure("SOTTO_SHADOW=false")
		f.expectSwept(pr)
		f.handle(pr)
		f.expectStatus(pr.Head(), forge.StateSuccess, "1 finding")
		expect.Equal(t, "comments and model calls", []int{len(f.inline(pr)), len(f.model.Calls())}, []int{1, calls})
	}, "SOTTO_SHADOW=true")
}
