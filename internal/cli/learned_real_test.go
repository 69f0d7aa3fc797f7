//go:build real

package cli_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/forgebed"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

// newSecurityModel is a marked model to which all in a file with secret() is about security.
func newSecurityModel(t *testing.T) *fakemodel.Server {
	return fakemodel.New(t, func(call fakemodel.Call) fakemodel.Reply {
		var answer struct {
			Findings []map[string]any `json:"findings"`
		}
		text := answerMarks(call)
		if json.Unmarshal([]byte(text), &answer) != nil || answer.Findings == nil {
			return fakemodel.Reply{Text: text}
		}
		for _, file := range fakemodel.Files(call.Prompt) {
			for _, f := range answer.Findings {
				if strings.Contains(file.Text, "secret()") && (f["path"] == nil || f["path"] == file.Path) {
					f["category"] = "security"
				}
			}
		}
		changed, _ := json.Marshal(answer) // It was just read from JSON.
		return fakemodel.Reply{Text: string(changed)}
	})
}

// latestReport has the server take in all that has happened to a pull request, and returns its latest report.
func latestReport(s *service, bed *forgebed.Bed, pr forgebed.PR) models.Report {
	s.poke(bed, pr)
	s.idle()
	return printed[models.Report](s.run(0, "reports", pr.URL, "--format", "json"))
}

func learnedPaths(r models.Report) (paths []string) {
	for _, f := range r.Dropped {
		if f.Reason == models.ReasonLearned {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func TestAnIgnoreSilencesTheSameCodeInLaterPullRequests(t *testing.T) {
	bed, ctx := writableGitHub(t), t.Context()
	change := files{"cart.py": cartAfter, "keys.py": "secret()\nboom(\"critical\")\n", "slow.py": "boom(\"minor\")\n"}
	first := bed.OpenPullRequest(nil, change)
	s := newService(newShell(t, newSecurityModel(t).URL, bed.Env()...)).start()
	_, id, _ := strings.Cut(latestReport(s, bed, first).Notes[0].Fingerprint, ":")

	reader, _ := bed.Reader()
	expect.NoError(t, reader.Reply(ctx, first.Ref, first.Head(), commentOn(t, bed, first, "keys.py"), "/sotto ignore"))
	expect.NoError(t, bed.Other.Reply(ctx, first.Ref, first.Head(), commentOn(t, bed, first, "cart.py"), "/sotto ignore"))
	_, err := bed.Other.CreateComment(ctx, first.Ref, "/sotto ignore "+id[:8])
	expect.NoError(t, err)
	s.poke(bed, first)
	s.idle()
	lessons := lessonsByPath(s)
	cart := lessons["cart.py"].ID
	expect.Equal(t, "a writer teaches, and a reader does not", []any{
		len(lessons), lessons["cart.py"].InForce, lessons["slow.py"].InForce,
	}, []any{2, true, true})

	change["cart.py"] = "moved()\n" + cartAfter
	second := bed.OpenPullRequest(nil, change)
	report := latestReport(s, bed, second)
	expect.Equal(t, "learned", learnedPaths(report), []string{"cart.py", "slow.py"})
	expect.Contains(t, report.Dropped[0].Detail, cart)
	expect.Equal(t, "the one comment", conversationOf(t, bed, second).expect(t, 1, 1).inline[0].Path, "keys.py")
	expectLessonsOnlyInTheirRepository(t, s, bed, second)

	s.run(2, "learned", "remove", cart, "unknown").says("none was removed")
	s.run(0, "learned", "remove", cart, cart).says("removed " + cart).says("already")
	expect.NoError(t, bed.Other.Reply(ctx, first.Ref, first.Head(), commentOn(t, bed, first, "keys.py"), "/sotto ignore"))
	first.Push(files{"cart.py": "pushed()\n" + cartAfter})
	expect.Equal(t, "learned in its own pull request", len(learnedPaths(latestReport(s, bed, first))), 0)
	list := s.run(0, "learned", bed.URL+"/"+bed.FullName()).stdout.String()
	expect.Contains(t, list, lessons["slow.py"].ID+"  in force", "never in force", "slow.py:1 Slightly slow")
	expect.Equal(t, "the removed lesson is back", strings.Contains(list, "cart.py"), false)
}

// expectLessonsOnlyInTheirRepository shows the ignored code to all that has the server's database.
func expectLessonsOnlyInTheirRepository(t *testing.T, s *service, bed *forgebed.Bed, pr forgebed.PR) {
	clone := gitrepo.New(t)
	clone.Commit("Start")
	clone.Write("cart.py", cartAfter)
	clone.Git("remote", "add", "origin", bed.URL+"/"+bed.FullName()+".git")
	inClone := s.shell
	inClone.dir = clone.Dir
	hidden := func(sh shell, args ...string) int {
		return len(learnedPaths(printed[models.Report](sh.run(0, append([]string{"review", "--format", "json"},
			args...)...))))
	}
	expect.Equal(t, "at a terminal", hidden(s.shell, pr.URL), 2)
	expect.Equal(t, "in a clone", hidden(inClone), 1)
	expect.Equal(t, "with learning off", hidden(inClone.with("SOTTO_REVIEW_LEARN=false")), 0)
	clone.Git("remote", "set-url", "origin", bed.URL+"/"+bed.FullName()+"-other.git")
	expect.Equal(t, "in a clone of another repository", hidden(inClone), 0)
	request := `{"files": [{"filename": "cart.py", "status": "added", "patch": "@@ -0,0 +1 @@\n+boom(\"major\")"}]}`
	_, body := s.call(http.MethodPost, "/review", request, "Authorization", "Bearer "+apiKey)
	expect.Contains(t, body, "1 finding in 1 file")
}
