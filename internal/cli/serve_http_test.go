package cli_test

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/models"
)

func TestServeRefusesBadSettings(t *testing.T) {
	t.Parallel()
	s := newService(newShell(t, newMarkedModel(t).URL))
	for setting, says := range map[string]string{
		"SOTTO_WEBHOOK_SECRET=":              "set SOTTO_WEBHOOK_SECRET",
		"SOTTO_LISTEN=8080":                  "such as :8080",
		"SOTTO_REPOSITORIES=team":            "org/*",
		"SOTTO_TLS_KEY_FILE=key.pem":         "SOTTO_TLS_CERT_FILE",
		"SOTTO_DATABASE=sotto.db":            "postgres://",
		"SOTTO_GITEA_URL=http://127.0.0.1:1": "set SOTTO_GITEA_TOKEN",
	} {
		s.with(setting).run(2, "serve").says(says)
	}
	s.with("SOTTO_DATA_DIR=none").run(2, "reports").says("SOTTO_DATA_DIR")
	s.start().run(2, "serve").says("a free address")
}

func TestWebhookAnswers(t *testing.T) {
	bed := writableGitHub(t)
	model, pr := newMarkedModel(t), openBuggy(bed)
	s := newService(newShell(t, model.URL, bed.Env()...).with("SOTTO_REPOSITORIES=MAINTAINER/*")).start()
	ready := func(want int) {
		expect.Eventually(t, "readiness", func() bool {
			code, _ := s.call(http.MethodGet, "/readyz", "")
			return code == want
		})
	}
	ready(http.StatusOK)
	for _, c := range []struct {
		kind, event, body string
		code              int
		says              string
	}{
		{"github", "pull_request", "{", 400, "not JSON"},
		{
			"github", "pull_request", payload("opened", "a", forge.Ref{Owner: "..", Repo: "b", Number: 1}, ""), 400,
			"no valid owner",
		},
		{"github", "star", "{}", 200, "does nothing on star"},
		{"gitea", "pull_request", payload("opened", "a", pr.Ref, ""), 200, "no gitea forge"},
		{
			"github", "pull_request", payload("opened", "a", forge.Ref{Owner: "other", Repo: "b", Number: 1}, ""), 200,
			"allowlist",
		},
		{"github", "pull_request", payload("opened", bed.BotLogin, pr.Ref, ""), 200, "own event"},
		{
			"github", "pull_request", payload("review_requested", "a", pr.Ref, `, "requested_reviewer": {"login": "b"}`), 200,
			"someone else",
		},
		{
			"github", "pull_request_review_comment", payload("created", "a", pr.Ref, `, "comment": {"body": "Nice."}`), 200,
			"no command",
		},
	} {
		code, answer := s.deliver(c.kind, c.event, c.body)
		expect.Equal(t, c.says, code, c.code)
		mustHold(t, answer, c.says)
	}
	code, _ := s.call(http.MethodPost, "/webhook", payload("opened", "a", pr.Ref, ""), "X-GitHub-Event", "pull_request",
		"X-Hub-Signature-256", "sha256=00")
	expect.Equal(t, "a bad signature", code, http.StatusUnauthorized)
	mustHold(t, s.metrics(), `sotto_deliveries_total{result="queued"} 0`, `result="bad_signature"} 1`,
		"sotto_queue_age_seconds")

	// The server hangs up on each of these, which ends the read.
	for request, says := range map[string]string{"Content-Length: 6000000\r\n\r\n": "413", "Slow: ": ""} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		mustNotFail(t, err)
		fmt.Fprint(conn, "POST /webhook HTTP/1.1\r\nHost: sotto\r\n"+request)
		answer, _ := io.ReadAll(conn)
		mustHold(t, string(answer), says)
		conn.Close()
	}

	model.SetDown(true)
	ready(http.StatusServiceUnavailable)
	expect.Equal(t, "a delivery with the model down", s.poke(bed, pr), http.StatusAccepted)
}

func TestServeOverTLSCountsARefusedToken(t *testing.T) {
	bed := writableGitHub(t)
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	mustNotFail(t, err)
	sh := newShell(t, newMarkedModel(t).URL, bed.Env()...)
	s := newService(sh.with("SOTTO_GITHUB_TOKEN=expired",
		"SOTTO_TLS_CERT_FILE="+sh.write("cert.pem",
			string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))),
		"SOTTO_TLS_KEY_FILE="+sh.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))))
	s.url, s.client = strings.Replace(s.url, "http", "https", 1), lender.Client()
	_, answer := s.start().call(http.MethodGet, "/readyz", "")
	mustHold(t, answer, `"github":false`, `"model":true`)
	mustHold(t, s.metrics(), `sotto_refused_tokens_total{forge="github"} 1`)
}

func TestConnect(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		openBuggy(bed)
		s := newService(newShell(t, newMarkedModel(t).URL, bed.Env()...))
		repo, admin := bed.URL+"/"+bed.FullName(), s.with("SOTTO_ADMIN_TOKEN="+bed.OtherToken)
		s.run(2, "connect", repo).says("SOTTO_ADMIN_TOKEN")
		s.with("SOTTO_ADMIN_TOKEN="+bed.BotToken).run(2, "connect", repo)
		admin.run(3, "connect", repo).says("sotto serve is running")
		s.start()
		admin.with("SOTTO_WEBHOOK_SECRET=another").run(2, "connect", repo).says("another SOTTO_WEBHOOK_SECRET")
		mustHold(t, admin.run(0, "connect", repo+".git", "--wait", "2m").stdout.String(), "Repaired",
			"no write access", "arrived")
		var hooks []any
		bed.API(bed.OtherToken, http.MethodGet, "/hooks", nil, &hooks)
		expect.Equal(t, "webhooks", len(hooks), 1)
		mustHold(t, admin.run(0, "connect", bed.URL+"/"+bed.Organisation(), "--wait", "2m").stdout.String(),
			"Made", "arrived")
	})
}

type apiAnswer struct {
	Comments []map[string]any
	Summary  string
	Report   models.Report
}

func (s *service) ask(files string) (code int, answer apiAnswer, text string) {
	code, text = s.call(http.MethodPost, "/review", `{"pr_title": "Charge", "pr_body": null, "pr_author": "a", "files": [`+
		files+`]}`,
		"Authorization", "Bearer "+apiKey)
	_ = json.Unmarshal([]byte(text), &answer)
	return code, answer, text
}

func TestPostReview(t *testing.T) {
	t.Parallel()
	model := newMarkedModel(t)
	s := newService(newShell(t, model.URL)).start()
	for _, key := range []string{"", "Bearer ", "Bearer wrong", apiKey} {
		code, _ := s.call(http.MethodPost, "/review", `{"files": []}`, "Authorization", key)
		expect.Equal(t, "with "+key, code, http.StatusUnauthorized)
	}

	const buggy = `{"filename": "my café.py", "status": "modified", "additions": 1, "patch": "@@ -7,2 +7,3 @@ def f():\n a()\n+boom(\"major\")\n b()"}`
	code, answer, text := s.ask(
		buggy + `, {"filename": "logo.png", "status": "modified"}, {"filename": "__init__.py", "status": "added"},
		{"filename": "b.py", "previous_filename": "a.py", "status": "renamed"}, {"filename": "c.py", "status": "removed", "deletions": 9000},
		{"filename": "go.sum", "status": "modified", "additions": 9000}`,
	)
	if code != http.StatusOK || len(answer.Comments) != 1 || !answer.Report.Complete || answer.Summary == "" {
		t.Fatal(code, text)
	}
	mustHold(t, fmt.Sprint(answer.Comments[0]), "filePath:my café.py", "lineNumber:8", "severity:MAJOR", "category:bug",
		"body:**Major:** Totals")

	for _, withheld := range []string{
		`{"filename": "big.py", "status": "modified"}`, `{"filename": "data", "status": "added", "additions": 9000}`,
	} {
		_, answer, text = s.ask(withheld)
		expect.Equal(t, "complete", answer.Report.Complete, false)
		mustHold(t, text, `"comments":[]`, "not_in_patch", "Incomplete")
	}
	for files, says := range map[string]string{
		`{"patch": "@@"}`:                                   "no filename",
		`{"filename": "a", "status": "new"}`:                "not a status",
		`{"filename": "a", "additions": ""}`:                "additions cannot be a JSON string",
		buggy + "," + buggy:                                 "twice",
		`{"filename": "a", "patch": "@@ -1,5 +1,9 @@\n+a"}`: "files[0]",
	} {
		code, _, text = s.ask(files)
		expect.Equal(t, says, code, http.StatusBadRequest)
		mustHold(t, text, says)
	}

	model.SetDown(true)
	code, _, _ = s.ask(buggy)
	expect.Equal(t, "with the model down", code, http.StatusServiceUnavailable)
	model.SetDown(false)
	go s.ask(`{"filename": "a.py", "status": "added", "patch": "@@ -0,0 +1 @@\n+hang()"}`)
	<-model.hung
	code, _, _ = s.ask(buggy)
	expect.Equal(t, "with the model busy", code, http.StatusTooManyRequests)
}
