package cli_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakegithub"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/forgebed"
	"sotto/models"
)

type files = map[string]string

func TestServeFollowsAPullRequestThroughItsLife(t *testing.T) {
	t.Parallel()
	// Each forge is behind a private authority.
	forgebed.EachWith(t, forgebed.Options{TLS: true}, func(t *testing.T, bed *forgebed.Bed) {
		bed.GrantWrite()
		model := newMarkedModel(t)
		pr := bed.Open(forgebed.Proposal{
			Base: files{"cart.py": cartBefore, ".sotto.yaml": "review: {fail_on: major}\n"},
			Head: files{"cart.py": cartAfter, "keys.py": "boom(\"critical\")\n"}, Draft: true,
		})
		s := newService(newShell(t, model.URL, bed.Env()...)).start().connect(bed)
		s.poke(bed, pr)
		awaitStatus(t, bed, pr.Head(), forge.StatePending, "it is a draft")
		expect.Equal(t, "calls for a draft", len(model.Calls()), 0)

		pr.SetDraft(false)
		awaitStatus(t, bed, pr.Head(), forge.StateFailure, "2 must be fixed")
		inline := conversationOf(t, bed, pr).expect(t, 2, 1).inline
		keys := inline[slices.IndexFunc(inline, func(c forge.Comment) bool { return c.Path == "keys.py" })]

		t.Log("A merge from the base costs no tokens, and a fix only its own.")
		calls := len(model.Calls())
		pr.PushBase(files{"other.py": "other()\n"})
		awaitStatus(t, bed, pr.MergeBase(), forge.StateFailure, "2 must be fixed")
		expect.Equal(t, "calls", len(model.Calls()), calls)
		awaitStatus(t, bed, pr.Push(files{"cart.py": cartBefore + "calm()\n"}), forge.StateFailure, "1 must be fixed")
		for _, call := range model.Calls()[calls:] {
			mustHold(t, call.Prompt, "calm()")
		}
		for _, c := range conversationOf(t, bed, pr).expect(t, 2, 1).inline {
			expect.Equal(t, c.Path+" is fixed", strings.Contains(c.Body, "**Fixed**"), c.Path == "cart.py")
		}

		calls = len(model.Calls())
		expect.NoError(t, bed.Other.Reply(t.Context(), pr.Ref, pr.Head(), keys, "/sotto ignore"))
		awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "No findings")
		inline = conversationOf(t, bed, pr).expect(t, 3, 1).inline
		expect.Equal(t, "reactions", bed.Reactions(inline[2]), []string{"+1"})
		expect.Equal(t, "calls", len(model.Calls()), calls)

		s.terminate()
		for _, private := range []string{bed.BotToken, hookSecret, apiKey, "boom(", "calm()"} {
			expect.Equal(t, private+" is in the log", strings.Contains(s.log(), private), false)
		}
	})
}

func TestServeRunsEachCommandOnceForWritersAlone(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		bed.GrantWrite()
		model := newMarkedModel(t)
		pr := bed.Open(forgebed.Proposal{
			Head: files{"a b.py": cartAfter, "keys.py": "boom(\"critical\")\n"}, Labels: []string{"skip-review"},
		})
		s := newService(newShell(t, model.URL, bed.Env()...)).start().connect(bed)
		say := func(client account.Client, body string) forge.Comment {
			c, err := client.CreateComment(t.Context(), pr.Ref, body)
			expect.NoError(t, err)
			return c
		}
		reader, _ := bed.Reader()
		say(reader, "/sotto review")
		refused := say(reader, "/sotto review")
		for _, body := range []string{"/sotto help", "/sotto @everyone", "/sotto ignore", "/sotto review nowhere"} {
			say(bed.Other, body)
		}
		expect.Eventually(t, "the last reply", func() bool { return len(botSaid(t, bed, pr, "No file of this change")) > 0 })
		awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "label skip-review")
		expect.Equal(t, "the reader's reactions", bed.Reactions(refused), []string{"confused"})
		expect.Equal(t, "calls", len(model.Calls()), 0)

		say(bed.Other, "/sotto review `a b.py`")
		expect.Eventually(t, "a review of one file", func() bool { return len(botSaid(t, bed, pr, "**Skipped**")) > 0 })
		expect.Equal(t, "comments", len(conversationOf(t, bed, pr).inline), 1)
		asked := say(bed.Other, "/sotto review")
		awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "2 findings")
		expect.Equal(t, "reactions", bed.Reactions(asked), []string{"eyes"})

		s.idle()
		statuses := len(bed.Statuses(pr.Head()))
		s.poke(bed, pr)
		s.idle()
		expect.Equal(t, "statuses after another look", len(bed.Statuses(pr.Head())), statuses)
		for text, want := range map[string]int{
			"need write access": 1, "There is no command": 1, "names no finding": 1, "| Command |": 3, "": 6,
		} {
			expect.Equal(t, "replies with "+text, len(botSaid(t, bed, pr, text)), want)
		}
		expect.Equal(t, "mentions", len(botSaid(t, bed, pr, `"@everyone`)), len(botSaid(t, bed, pr, "`\"@everyone")))
	})
}

func TestServeReviewsAgainWhenThereIsCause(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		bed.GrantWrite()
		model, pr := newMarkedModel(t), openBuggy(bed)
		s := newService(newShell(t, model.URL, bed.Env()...).with("SOTTO_DEEP_MODEL=big")).start().connect(bed)
		reviews := func() int { return strings.Count(s.log(), `"msg":"reviewed"`) }
		for i, step := range []func(){
			func() { s.poke(bed, pr) },
			func() { pr.RequestReview(bed.BotLogin) },
			func() { pr.Retarget("release") },
			func() {
				pr.Close()
				s.poke(bed, pr)
				s.idle()
				pr.Reopen()
			},
			func() { pr.SetLabels("needs-deep-review") },
		} {
			step()
			expect.Eventually(t, "another review", func() bool { return reviews() > i })
			s.idle()
		}
		expect.Equal(t, "the last model", model.Calls()[len(model.Calls())-1].Model, "big")
		pr.SetLabels("other")
		s.poke(bed, pr)
		s.idle()
		expect.Equal(t, "reviews", reviews(), 5)
		conversationOf(t, bed, pr).expect(t, 1, 1)
	})
}

func TestServeStopsAnOutdatedReviewAndEndsItsStatus(t *testing.T) {
	bed := writableGitHub(t)
	model, pr := newMarkedModel(t), bed.OpenPullRequest(nil, files{"a.py": "hang()\n"})
	s := newService(newShell(t, model.URL, bed.Env()...)).start()
	s.poke(bed, pr)
	<-model.hung
	outdated, passed := pr.Head(), pr.Push(files{"a.py": "passing()\n"})
	pr.Push(files{"a.py": cartAfter})
	for range 3 {
		s.poke(bed, pr)
	}
	awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "1 finding")
	awaitStatus(t, bed, outdated, forge.StateError, "a later commit")
	expect.Equal(t, "statuses in the burst", len(bed.Statuses(passed)), 0)
	expect.Equal(t, "reviews", strings.Count(s.log(), `"msg":"reviewed"`), 1)
}

func TestServeSweepsInShadowAndThenPostsFromABackup(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		bed.GrantWrite()
		model, pr := newMarkedModel(t), openBuggy(bed)
		_, err := bed.Other.CreateComment(t.Context(), pr.Ref, "/sotto help")
		expect.NoError(t, err)
		sh := newShell(t, model.URL, bed.Env()...).with("SOTTO_SWEEP_INTERVAL=1s", "SOTTO_REPOSITORIES=main*/"+bed.Repo)
		s := newService(sh.with("SOTTO_SHADOW=true")).start()
		expect.Eventually(t, "a review", func() bool { return strings.Contains(s.log(), `"msg":"settled"`) })
		s.idle()
		conversationOf(t, bed, pr).expect(t, 0, 1)
		expect.Equal(t, "statuses", len(bed.Statuses(pr.Head())), 0)
		mustHold(t, s.run(0, "reports").stdout.String(), pr.URL, "Not posted. 1 finding")

		s.run(0, "backup", "copy")
		s.run(2, "backup", "copy").says("is there already")
		s.kill()
		calls := len(model.Calls())
		s = newService(sh.with("SOTTO_DATA_DIR=copy"))
		expect.Equal(t, "the stored finding",
			printed[models.Report](s.run(0, "reports", pr.URL, "--format", "json")).Findings[0].Path, "cart.py")
		s.start()
		awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "1 finding")
		conversationOf(t, bed, pr).expect(t, 1, 2)
		expect.Equal(t, "calls", len(model.Calls()), calls)
		awaitStatus(t, bed, pr.Push(files{"cart.py": cartBefore + "calm()\n"}), forge.StateSuccess, "No findings")
	})
}

func TestServeLeavesOldPullRequestsAndListedAuthors(t *testing.T) {
	bed := writableGitHub(t)
	model, old := newMarkedModel(t), openBuggy(bed)
	time.Sleep(3 * time.Second)
	sh := newShell(t, model.URL, bed.Env()...).with("SOTTO_SWEEP_INTERVAL=1s", "SOTTO_SWEEP_MAX_AGE=2s",
		"SOTTO_REPOSITORIES="+bed.FullName())
	s := newService(sh.with("SOTTO_SKIP_AUTHORS=@" + strings.ToUpper(bed.OtherLogin))).start()
	recent := bed.OpenPullRequest(nil, files{"a.py": cartAfter})
	s.poke(bed, recent)
	awaitStatus(t, bed, recent.Head(), forge.StateSuccess, "skip_authors")
	s.idle()
	expect.Equal(t, "statuses and calls", len(bed.Statuses(old.Head()))+len(model.Calls()), 0)
}

func TestServeWaitsForTheModelAndSaysWhenItGivesUp(t *testing.T) {
	bed := writableGitHub(t)
	model, pr := newMarkedModel(t), openBuggy(bed)
	model.SetModel(fakemodel.Model{Missing: true})
	sh := newShell(t, model.URL, bed.Env()...).with("SOTTO_SWEEP_INTERVAL=1s", "SOTTO_REPOSITORIES="+bed.FullName())
	s := newService(sh.with("SOTTO_RETRY_FOR=1s")).start()
	awaitStatus(t, bed, pr.Head(), forge.StateError, "not available")
	expect.Equal(t, "notices", len(botSaid(t, bed, pr, "has not been read")), 1)
	s.terminate()

	t.Log("The sweep leaves the head that failed, and a new one waits.")
	s = newService(sh).start()
	other := bed.OpenPullRequest(nil, files{"a.py": "calm()\n"})
	awaitStatus(t, bed, other.Head(), forge.StatePending, "Waiting")
	model.SetModel(fakemodel.Model{})
	awaitStatus(t, bed, other.Head(), forge.StateSuccess, "No findings")
	awaitStatus(t, bed, pr.Head(), forge.StateError, "not available")

	_, err := bed.Other.CreateComment(t.Context(), pr.Ref, "/sotto review")
	expect.NoError(t, err)
	s.poke(bed, pr)
	awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "1 finding")
	expect.Equal(t, "notices", len(botSaid(t, bed, pr, "has not been read")), 0)

	broken := bed.OpenPullRequest(files{".sotto.yaml": "review: {colour: red}\n"}, files{"b.py": "calm()\n"})
	awaitStatus(t, bed, broken.Head(), forge.StateError, "unknown key")
}

func TestServeHandsAReviewBackOnSIGTERMOrPostsItWhenOutOfTime(t *testing.T) {
	bed := writableGitHub(t)
	model, pr := newMarkedModel(t), bed.OpenPullRequest(nil, files{"a.py": cartAfter, "b.py": "hang()\n"})
	sh := newShell(t, model.URL, bed.Env()...).with("SOTTO_JOB_LEASE=1h")
	s := newService(sh).start()
	s.poke(bed, pr)
	<-model.hung
	s.terminate()
	conversationOf(t, bed, pr).expect(t, 0, 0)

	calls := len(model.Calls())
	newService(sh.with("SOTTO_REVIEW_TIMEOUT=3s")).start()
	awaitStatus(t, bed, pr.Head(), forge.StateError, "Incomplete")
	conversationOf(t, bed, pr).expect(t, 1, 1)
	for _, call := range model.Calls()[calls:] {
		mustHold(t, call.Prompt, "hang()")
	}
}

func TestPostSetsAStatusAndFollowsAFix(t *testing.T) {
	bed := writableGitHub(t)
	model, pr := newMarkedModel(t), openBuggy(bed)
	sh := newShell(t, model.URL, bed.Env()...)
	sh.run(1, "review", pr.URL, "--post", "--fail-on", "major")
	sh.run(0, "review", pr.URL, "--post", "--path", "cart.py")
	states := func() (states []forge.State) {
		for _, status := range bed.Statuses(pr.Head()) {
			states = append(states, status.State)
		}
		return states
	}
	expect.Equal(t, "states", states(), []forge.State{forge.StatePending, forge.StateFailure})
	sh.run(0, "review", pr.URL, "--no-cache")
	expect.Equal(t, "sotto's own status is a failed check", strings.Contains(model.Calls()[len(model.Calls())-1].Prompt,
		"dismiss"), false)

	pr.Push(files{"cart.py": cartBefore + "calm()\n"})
	sh.with("SOTTO_MODEL=big-cloud", "SOTTO_CONTEXT_WINDOW=10").run(2, "review", pr.URL, "--post")
	sh.run(0, "review", pr.URL, "--post").says("1 marked fixed")
	expect.Equal(t, "states", states(), []forge.State{
		forge.StatePending, forge.StateError, forge.StatePending, forge.StateSuccess,
	})
}

func TestServeFollowsThreadsThatAreResolved(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		bed.GrantWrite()
		pr := openBuggy(bed)
		s := newService(newShell(t, newMarkedModel(t).URL, bed.Env()...).with("SOTTO_SWEEP_INTERVAL=1s",
			"SOTTO_REVIEW_FAIL_ON=major")).start()
		s.poke(bed, pr)
		awaitStatus(t, bed, pr.Head(), forge.StateFailure, "")
		s.poke(bed, pr)
		s.idle()
		expect.Equal(t, "statuses while nothing changes", len(bed.Statuses(pr.Head())), 2)

		pr.ResolveThread(bed.OtherLogin, conversationOf(t, bed, pr).inline[0])
		awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "No findings")
	})
}

func TestServeTakesADraftsPassAwayBeforeItsTurnComes(t *testing.T) {
	bed := writableGitHub(t)
	model, draft := newMarkedModel(t), bed.Open(forgebed.Proposal{Head: files{"a.py": cartAfter}, Draft: true})
	s := newService(newShell(t, model.URL, bed.Env()...)).start().connect(bed)
	s.poke(bed, draft)
	awaitStatus(t, bed, draft.Head(), forge.StateSuccess, "draft")
	bed.OpenPullRequest(nil, files{"b.py": "hang()\n"})
	<-model.hung
	draft.SetDraft(false)
	awaitStatus(t, bed, draft.Head(), forge.StatePending, "")
}

func TestServeEndsAStatusThatTheForgeRefusedForAMoment(t *testing.T) {
	bed := writableGitHub(t)
	pr := openBuggy(bed)
	refuse := sync.OnceFunc(func() {
		bed.GitHub.Inject(fakegithub.Fault{
			Method: http.MethodPost, PathSuffix: "/statuses/" + pr.Head(), Status: http.StatusNotFound,
		})
	})
	model := fakemodel.New(t, func(call fakemodel.Call) fakemodel.Reply {
		refuse()
		return fakemodel.Reply{Text: answerMarks(call)}
	})
	s := newService(newShell(t, model.URL, bed.Env()...)).start()
	s.poke(bed, pr)
	awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "1 finding")
	mustHold(t, s.log(), "refuses to end it")
}
