package account_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/testbed/expect"
)

const secret = "test-secret"

type delivery struct {
	header http.Header
	body   []byte
}

// captured returns the deliveries of a real Gitea, by the number in their file's name.
func captured(tb testing.TB) map[string]delivery {
	tb.Helper()
	paths, err := filepath.Glob("testdata/gitea-webhooks/*.json")
	expect.NoError(tb, err)
	all := map[string]delivery{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		expect.NoError(tb, err)
		var file struct {
			Headers map[string]string
			Body    string
		}
		expect.NoError(tb, json.Unmarshal(data, &file))
		d := delivery{http.Header{}, []byte(file.Body)}
		for name, value := range file.Headers {
			d.header.Set(name, value)
		}
		all[filepath.Base(path)[:2]] = d
	}
	return all
}

func sign(body, secret string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

// signed returns the headers with which "GitHub", "Gitea" or "Forgejo" sends a body.
func signed(sender, event, body, secret string) http.Header {
	header := http.Header{}
	header.Set("X-GitHub-Event", event)
	header.Set("X-Hub-Signature-256", "sha256="+sign(body, secret))
	if sender != "GitHub" {
		header.Set("X-"+sender+"-Event", event)
		header.Set("X-"+sender+"-Signature", sign(body, secret))
	}
	return header
}

func brief(e forge.Event) string {
	return strings.Join(strings.Fields(fmt.Sprint(e.Kind, " ", e.Name, " ", e.Ref, " ", e.Sender, " ", e.Reviewer, " ",
		e.Body)), " ")
}

func TestCapturedGiteaDeliveries(t *testing.T) {
	want := map[string]string{
		"01": "changed pull_request.opened acme/widgets#1 alice",
		"02": "edited pull_request.edited acme/widgets#1 alice",
		"03": "other pull_request.edited acme/widgets#1 alice",
		"04": "other push acme/widgets#0 alice",
		"05": "changed pull_request.synchronized acme/widgets#1 alice",
		"06": "other push acme/widgets#0 alice",
		"07": "changed pull_request.synchronized acme/widgets#1 alice",
		"08": "changed pull_request.closed acme/widgets#1 alice",
		"09": "changed pull_request.reopened acme/widgets#1 alice",
		"10": "edited pull_request.label_updated acme/widgets#1 alice",
		"11": "edited pull_request.label_updated acme/widgets#1 alice",
		"12": "review_requested pull_request.review_requested acme/widgets#1 alice reviewbot",
		"13": "comment issue_comment.created acme/widgets#1 bob @reviewbot review",
		"14": "other issue_comment.edited acme/widgets#1 bob",
		"15": "review pull_request_comment.reviewed acme/widgets#1 reviewbot",
		"16": "comment issue_comment.created acme/widgets#1 bob @reviewbot why?",
		"17": "review pull_request_comment.reviewed acme/widgets#1 bob",
		"18": "review pull_request_rejected.reviewed acme/widgets#1 bob",
		"19": "review pull_request_approved.reviewed acme/widgets#1 bob",
		"20": "other status acme/widgets#0 reviewbot",
		"21": "changed pull_request.opened acme/widgets#2 carol",
		"22": "changed pull_request.closed acme/widgets#2 alice",
		"23": "other push acme/widgets#0 alice",
		"24": "edited pull_request.edited acme/widgets#4 alice",
		"25": "comment issue_comment.created acme/widgets#1 bob hello",
	}
	all := captured(t)
	expect.Equal(t, "deliveries", len(all), len(want))
	for number, d := range all {
		kind, event, err := account.ParseEvent(d.header, d.body, secret)
		expect.NoError(t, err)
		expect.Equal(t, number, kind+" "+brief(event), "gitea "+want[number])
		_, _, err = account.ParseEvent(d.header, append(d.body, ' '), secret)
		expect.Equal(t, number+" refused with a byte added", errors.Is(err, forge.ErrSignature), true)
	}
}

const (
	inRepo = `"repository":{"name":"r.js","owner":{"login":"o"}},"sender":{"login":"app[bot]"}`
	inPull = inRepo + `,"pull_request":{"number":7}`
)

func TestEventShapes(t *testing.T) {
	type shape struct{ sender, name, fields, want string }
	shapes := []shape{
		{"GitHub", "pull_request.edited", inPull + `,"changes":{"title":{"from":"x"}}`, "edited o/r.js#7 app[bot]"},
		{"GitHub", "pull_request.edited", inPull + `,"changes":{"base":{"ref":{"from":"x"}}}`, "edited o/r.js#7 app[bot]"},
		{"GitHub", "pull_request.edited", inPull + `,"changes":{"body":{"from":"x"}}`, "other o/r.js#7 app[bot]"},
		{"GitHub", "pull_request.assigned", inPull, "other o/r.js#7 app[bot]"},
		{
			"GitHub", "pull_request.review_requested", inPull + `,"requested_reviewer":{"login":"bot"}`,
			"review_requested o/r.js#7 app[bot] bot",
		},
		{"GitHub", "pull_request.review_requested", inPull + `,"requested_team":{"name":"all"}`, "other o/r.js#7 app[bot]"},
		{"GitHub", "pull_request_review.submitted", inPull, "review o/r.js#7 app[bot]"},
		{"GitHub", "pull_request_review.dismissed", inPull, "other o/r.js#7 app[bot]"},
		{
			"GitHub", "pull_request_review_comment.created", inPull + `,"comment":{"body":"1+1 & “é”"}`,
			"comment o/r.js#7 app[bot] 1+1 & “é”",
		},
		{"GitHub", "pull_request_review_comment.edited", inPull + `,"comment":{"body":"x"}`, "other o/r.js#7 app[bot]"},
		{"GitHub", "pull_request_review_thread.resolved", inPull, "thread o/r.js#7 app[bot]"},
		{"GitHub", "pull_request_review_thread.unresolved", inPull, "thread o/r.js#7 app[bot]"},
		{"GitHub", "ping", inRepo, "test o/r.js#0 app[bot]"},
		{"GitHub", "ping", `"organization":{"login":"o"}`, "test o/#0"},
		{"GitHub", "ping", `"hook":{"type":"App"}`, "test /#0"},
		{"GitHub", "push", inRepo + `,"before":"a","after":"a"`, "other o/r.js#0 app[bot]"},
		{"GitHub", "new_event", inRepo + `,"comment":"text","changes":[]`, "other o/r.js#0 app[bot]"},
		{"Gitea", "push", inRepo + `,"before":"a","after":"a"`, "test o/r.js#0 app[bot]"},
		{"Gitea", "push", inRepo, "other o/r.js#0 app[bot]"},
		{"Gitea", "pull_request.label_cleared", inPull, "edited o/r.js#7 app[bot]"},
		{"Forgejo", "pull_request.synchronized", inPull, "changed o/r.js#7 app[bot]"},
	}
	for kind, actions := range map[string]string{
		"changed": "opened reopened closed synchronize", "edited": "labeled unlabeled ready_for_review converted_to_draft",
	} {
		for action := range strings.FieldsSeq(actions) {
			shapes = append(shapes, shape{"GitHub", "pull_request." + action, inPull, kind + " o/r.js#7 app[bot]"})
		}
	}
	for _, sender := range []string{"GitHub", "Gitea"} {
		const said = inRepo + `,"comment":{"body":"hello"},"issue":{"number":7,"pull_request":`
		shapes = append(shapes,
			shape{sender, "issue_comment.created", said + `{}}`, "comment o/r.js#7 app[bot] hello"},
			shape{sender, "issue_comment.deleted", said + `{}}`, "other o/r.js#7 app[bot]"},
			shape{sender, "issue_comment.created", said + `null}`, "other o/r.js#0 app[bot]"})
	}
	for _, c := range shapes {
		name, action, _ := strings.Cut(c.name, ".")
		document := fmt.Sprintf(`{"action":%q,%s}`, action, c.fields)
		for _, body := range []string{document, "payload=" + url.QueryEscape(document)} {
			covered, wantKind := document, account.Gitea.Kind
			if c.sender == "GitHub" {
				covered, wantKind = body, account.GitHub.Kind
			}
			kind, event, err := account.ParseEvent(signed(c.sender, name, covered, secret), []byte(body), secret)
			expect.NoError(t, err)
			expect.Equal(t, "forge and name", []string{kind, event.Name}, []string{wantKind, c.name})
			event.Name = ""
			expect.Equal(t, c.sender+" "+body, brief(event), c.want)
		}
	}
}

func TestTheSignatureComesFirst(t *testing.T) {
	const body = "not even JSON"
	for sender, signature := range map[string]string{
		"GitHub": "X-Hub-Signature-256", "Gitea": "X-Gitea-Signature", "Forgejo": "X-Forgejo-Signature",
	} {
		with := func(change func(string) string) http.Header {
			header := signed(sender, "ping", body, secret)
			header.Set(signature, change(header.Get(signature)))
			return header
		}
		for what, c := range map[string]struct {
			header http.Header
			secret string
		}{
			"another secret": {signed(sender, "ping", body, "another"), secret},
			"no secret":      {signed(sender, "ping", body, ""), ""},
			"no headers":     {nil, secret},
			"no event":       {signed(sender, "", body, secret), secret},
			"unsigned":       {with(func(string) string { return "" }), secret},
			"cut short":      {with(func(s string) string { return s[:len(s)-2] }), secret},
			"too long":       {with(func(s string) string { return s + "z" }), secret},
		} {
			if _, event, err := account.ParseEvent(c.header, []byte(body), c.secret); !errors.Is(err, forge.ErrSignature) ||
				event != (forge.Event{}) {
				t.Errorf("%s, %s: got %v and %v", sender, what, event, err)
			}
		}
	}
}

func opened(owner, repo, number string) string {
	return fmt.Sprintf(`{"action":"opened","repository":{"name":%q,"owner":{"login":%q}},"pull_request":{"number":%s}}`,
		repo, owner, number)
}

func TestBadPayloads(t *testing.T) {
	longest := strings.Repeat("x", 100)
	bad := []string{"", "null", "[]", "{", "{}{}", "payload=", "payload=%zz", `{"action":"opened"}`}
	for _, name := range []string{"", ".", "..", "a/b", "a b", "a\n", "é", "a%2Fb", longest + "x"} {
		bad = append(bad, opened(name, "r", "7"), opened("o", name, "7"))
	}
	for _, number := range []string{"0", "-1", "1.5", `"7"`, "null", "99999999999999999999"} {
		bad = append(bad, opened("o", "r", number))
	}
	for _, sender := range []string{"GitHub", "Gitea"} {
		parse := func(body string) error {
			_, _, err := account.ParseEvent(signed(sender, "pull_request", body, secret), []byte(body), secret)
			return err
		}
		expect.NoError(t, parse(opened(longest, longest, "7")))
		for _, body := range bad {
			// Gitea signs what a form holds, so an empty form's signature is another.
			if err := parse(body); err == nil || errors.Is(err, forge.ErrSignature) && body != "payload=" {
				t.Errorf("%s, %s: got %v", sender, body, err)
			}
		}
	}
}

func BenchmarkParseEvent(b *testing.B) {
	d := captured(b)["13"]
	for b.Loop() {
		_, _, err := account.ParseEvent(d.header, d.body, secret)
		expect.NoError(b, err)
	}
}
