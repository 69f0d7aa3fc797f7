package server

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
)

// findBoom is a model that finds a defect in boom(), and believes it.
func findBoom(call fakemodel.Call) fakemodel.Reply {
	switch {
	case !strings.Contains(string(call.Schema), `"findings"`):
		return fakemodel.Reply{Text: "9"}
	case !strings.Contains(call.Prompt, "boom()"):
		return fakemodel.Reply{Text: `{"findings": []}`}
	}
	return fakemodel.Reply{Text: `{"findings": [{"line": 8, "quote": "boom()", "title": "Totals come out wrong",
		"evidence": "It adds twice.", "fix": "Add once.", "suggestion": "", "category": "bug", "severity": "major"}]}`}
}

const buggyFile = `{"filename": "my café.py", "status": "modified", "additions": 1,
	"patch": "@@ -7,2 +7,3 @@ def f():\n a()\n+boom()\n b()"}`

func (f fixture) postReview(files string) *httptest.ResponseRecorder {
	body := `{"pr_title": "Charge", "pr_body": null, "pr_author": "a", "files": [` + files + `]}`
	return f.call("POST /review", body, "Authorization", "Bearer "+apiKey)
}

func TestPostReviewGivesCommentsAndSaysWhatWasNotRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fakemodel.New(t, findBoom).URL)
	w := f.postReview(buggyFile + `, {"filename": "logo.png", "status": "modified"},
		{"filename": "__init__.py", "status": "added"},
		{"filename": "b.py", "previous_filename": "a.py", "status": "renamed"},
		{"filename": "go.sum", "status": "modified", "additions": 9000}`)
	f.expect(w, http.StatusOK, `"complete":true`, `"summary":"1 finding`,
		`{"filePath":"my café.py","lineNumber":8,"severity":"MAJOR","category":"bug","body":"**Major:** Totals`)
	var response reviewResponse
	expect.NoError(t, json.Unmarshal(w.Body.Bytes(), &response))
	expect.Equal(t, "comments", len(response.Comments), 1)

	for _, withheld := range []string{
		`{"filename": "big.py", "status": "modified"}`,
		`{"filename": "data", "status": "added", "additions": 9000}`,
		`{"filename": "c.py", "status": "removed", "deletions": 9000}`,
	} {
		f.expect(f.postReview(withheld), http.StatusOK, `"comments":[]`, `"verdict":"incomplete"`, "not_in_patch")
	}
}

func TestPostReviewRefusesBadRequests(t *testing.T) {
	t.Parallel()
	f := newFixture(t, fakemodel.New(t, findBoom).URL)
	for _, key := range []string{"", "Bearer ", "Bearer wrong", apiKey} {
		f.expect(f.call("POST /review", `{"files": []}`, "Authorization", key), http.StatusUnauthorized)
	}
	for files, says := range map[string]string{
		`{"patch": "@@"}`:                                   "no filename",
		`{"filename": "a", "status": "new"}`:                "not a status",
		`{"filename": "a", "additions": ""}`:                "additions cannot be a JSON string",
		buggyFile + "," + buggyFile:                         "twice",
		`{"filename": "a", "patch": "@@ -1,5 +1,9 @@\n+a"}`: "files[0]",
	} {
		f.expect(f.postReview(files), http.StatusBadRequest, says)
	}
	f.Settings.APIKey = ""
	f.expect(f.call("POST /review", `{"files": []}`, "Authorization", "Bearer "), http.StatusUnauthorized)
	f.expect(f.call("GET /review", ""), http.StatusMethodNotAllowed)
	f.expect(f.call("GET /nothing", ""), http.StatusNotFound)
}

func TestPostReviewSaysWhenTheModelIsDownOrBusy(t *testing.T) {
	t.Parallel()
	called := make(chan struct{}, 10)
	model := fakemodel.New(t, func(fakemodel.Call) fakemodel.Reply {
		called <- struct{}{}
		return fakemodel.Reply{Delay: time.Hour}
	})
	f := newFixture(t, model.URL)
	model.SetModel(fakemodel.Model{Missing: true})
	f.expect(f.postReview(buggyFile), http.StatusServiceUnavailable)
	model.SetModel(fakemodel.Model{})
	go f.postReview(buggyFile)
	<-called
	f.expect(f.postReview(buggyFile), http.StatusTooManyRequests)
}
