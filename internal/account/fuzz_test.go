package account_test

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/config"
	"sotto/internal/testbed/expect"
)

var (
	logWord  = regexp.MustCompile(`^[!-~]{0,100}$`)
	pathWord = regexp.MustCompile(`^(?:[\w.-]{1,100})?$`)
)

// wantSafeNames fails if a name could change the meaning of a path that holds it.
func wantSafeNames(t *testing.T, ref forge.Ref) {
	t.Helper()
	for _, name := range []string{ref.Owner, ref.Repo} {
		if !pathWord.MatchString(name) || name != "" && strings.Trim(name, ".") == "" {
			t.Errorf("the ref is %q", ref)
		}
	}
}

func wantPrintable(t *testing.T, err error) {
	t.Helper()
	if text := err.Error(); !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsPrint(r)
	}) {
		t.Errorf("the error is not one printable line: %q", text)
	}
}

func FuzzGiteaDelivery(f *testing.F) {
	f.Add("pull_request", `{"action":"synchronized",`+inPull+`}`)
	f.Add("pull_request_comment", `{"action":"reviewed",`+inPull+`}`)
	f.Add("push", `{"before":"a","after":"a",`+inRepo+`}`)
	fuzzDelivery(f, "Gitea")
}

func FuzzGitHubDelivery(f *testing.F) {
	f.Add("pull_request", `{"action":"synchronize",`+inPull+`}`)
	f.Add("pull_request_review_thread", `{"action":"resolved",`+inPull+`}`)
	f.Add("ping", `{"organization":{"login":"o"}}`)
	fuzzDelivery(f, "GitHub")
}

func fuzzDelivery(f *testing.F, sender string) {
	f.Add("pull_request", opened("o", "r", "7"))
	f.Add("pull_request", opened("o", "..", `"7"`))
	f.Add("pull_request", `{"action":"edited","changes":{"title":{}},`+inPull+`}`)
	f.Add("pull_request", `{"action":"review_requested","requested_reviewer":{"login":"a\nb"},`+inPull+`}`)
	f.Add("issue_comment", `{"action":"created","comment":{"body":"1+1 & 5%"},"issue":{"number":7,"pull_request":{}},`+
		inRepo+`}`)
	f.Add("odd\x1b[2J", `{"action":"`+strings.Repeat("é\\n", 99)+`","sender":{"login":"\u0000"}}`)
	f.Add("pull_request", "payload=%zz")
	f.Fuzz(func(t *testing.T, name, document string) {
		header := signed(sender, name, document, secret)
		for _, c := range [][2]string{{document, "another"}, {document + " ", secret}} {
			if _, event, err := account.ParseEvent(header, []byte(c[0]), c[1]); !errors.Is(err, forge.ErrSignature) ||
				event != (forge.Event{}) {
				t.Errorf("with another secret or body: %v and %v", event, err)
			}
		}
		_, event, err := account.ParseEvent(header, []byte(document), secret)
		if err != nil {
			wantPrintable(t, err)
			expect.Equal(t, "the event beside an error", event, forge.Event{})
			return
		}
		wantUsableEvent(t, event)
		if strings.HasPrefix(document, "payload=") {
			return
		}
		form := "payload=" + url.QueryEscape(document)
		if sender == "GitHub" { // It signs the form, and Gitea the document.
			header = signed(sender, name, form, secret)
		}
		_, again, err := account.ParseEvent(header, []byte(form), secret)
		expect.NoError(t, err)
		expect.Equal(t, "the same as a form", again, event)
	})
}

func wantUsableEvent(t *testing.T, event forge.Event) {
	t.Helper()
	wantSafeNames(t, event.Ref)
	for _, word := range []string{event.Name, event.Sender, event.Reviewer} {
		if !logWord.MatchString(word) {
			t.Errorf("%q is not fit for a log", word)
		}
	}
	switch {
	case event.Name == "" || len(event.Name) > 64:
		t.Errorf("the name is %q", event.Name)
	case event.Kind != forge.EventOther && event.Kind != forge.EventTest &&
		(event.Ref.Owner == "" || event.Ref.Repo == "" || event.Ref.Number < 1):
		t.Errorf("%+v names no pull request", event)
	case event.Body != "" && event.Kind != forge.EventComment,
		(event.Reviewer != "") != (event.Kind == forge.EventReviewRequested):
		t.Errorf("%+v has the fields of another kind", event)
	}
}

func FuzzPullRequestAddress(f *testing.F) {
	for _, address := range []string{
		"https://github.com/o/r.js/pull/7/files?w=1#diff-1", " HTTP://WWW.GitHub.com/o/r/pull/007.diff\n",
		"https://api.github.com/repos/o/r/pulls/7",
		"https://tea.test:443/git/o/r/pulls/7", "https://tea.test/git/api/v1/repos/repos/r/pulls/7",
		"https://tea.test/gitea/o/r/pulls/7",
		"https://tea.test/git/../r/pulls/7", "https://github.com/o/a%2Fb/pull/0",
		"https://github.com.other.test/o/r/pull/99999999999999999999",
		"https://me:secret@github.com/o/r/pull/7", "https://[::1]:3000/o/r/pulls/7", "https://tea\u009b2J.test/o/r/pulls/7",
		"https://%ff/",
	} {
		f.Add(address)
	}
	s := config.Settings{GiteaURL: "https://tea.test/git", GiteaToken: "tea", GitHubToken: "hub"}
	homes := map[string]string{account.Gitea.Kind: "https://tea.test/git", account.GitHub.Kind: "https://github.com"}
	tokens := map[string]string{account.Gitea.Kind: s.GiteaToken, account.GitHub.Kind: s.GitHubToken}
	hosts := map[string]*regexp.Regexp{
		account.Gitea.Kind:  regexp.MustCompile(`^tea\.test$`),
		account.GitHub.Kind: regexp.MustCompile(`^(www\.)?(api\.)?github\.com$`),
	}
	f.Fuzz(func(t *testing.T, address string) {
		target, err := resolver(s, "").PullRequest(address)
		if err != nil {
			wantPrintable(t, err)
			expect.Equal(t, "a settings error", errors.Is(err, account.ErrSettings), true)
			return
		}
		u, err := url.Parse(strings.TrimSpace(address))
		expect.NoError(t, err)
		ref, home := target.Ref, homes[target.Kind]
		wantSafeNames(t, ref)
		if u.User != nil || !hosts[target.Kind].MatchString(strings.ToLower(u.Hostname())) || ref.Number < 1 ||
			!strings.Contains(u.Path, "/"+ref.Owner+"/"+ref.Repo+"/pull") {
			t.Errorf("it was read as %s on %s", ref, home)
		}
		want := fmt.Sprintf("%s/%s/%s.git#%d %s", home, ref.Owner, ref.Repo, ref.Number, tokens[target.Kind])
		expect.Equal(t, "where it leads, and with which token", describe(t, target, nil), want)
		again, err := resolver(s, "").PullRequest(fmt.Sprintf("%s/%s/%s/pulls/%d", home, ref.Owner, ref.Repo, ref.Number))
		expect.Equal(t, "its plain address", describe(t, again, err), want)
	})
}
