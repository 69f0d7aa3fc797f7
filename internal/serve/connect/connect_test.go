package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/testbed/expect"
)

// A fake is the forge and the server at once. It has no sockets, so that waits can run on synctest's clock.
type fake struct {
	login     string
	readOnly  bool
	secret    string
	probe     Probe
	downFor   int // the number of probes that find nothing listening
	loses     bool
	hookCalls []string
	said      []string
}

func newFake() *fake {
	return &fake{login: "bot", secret: "secret", probe: Probe{Served: true, Allowed: true}}
}

func (f *fake) RoundTrip(req *http.Request) (*http.Response, error) {
	if f.downFor > 0 {
		f.downFor--
		return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	}
	w := httptest.NewRecorder()
	if req.Header.Get("Authorization") != "Bearer "+ProbeKey(f.secret) {
		w.WriteHeader(http.StatusMethodNotAllowed)
		_, err := io.WriteString(w, `{"status": "error", "reason": "deliveries are sent with POST"}`)
		return w.Result(), err
	}
	err := json.NewEncoder(w).Encode(f.probe)
	return w.Result(), err
}

func (f *fake) Login(context.Context) (string, error) { return f.login, nil }

func (f *fake) Repositories(context.Context) ([]forge.Ref, error) {
	return []forge.Ref{{Owner: "other", Repo: "tool"}, {Owner: "Team", Repo: "app"}}, nil
}

func (f *fake) OpenPullRequests(context.Context, forge.Ref, time.Time) ([]forge.PullRequest, error) {
	return nil, nil
}

func (f *fake) CanWrite(context.Context, forge.Ref, string) (bool, error) { return !f.readOnly, nil }

func (f *fake) PutHook(_ context.Context, scope forge.Ref, _ forge.Hook) (int64, bool, error) {
	f.hookCalls = append(f.hookCalls, "put "+scope.Owner+"/"+scope.Repo)
	return 1, false, nil
}

// TestHook cannot test an organisation's webhook, like Gitea.
func (f *fake) TestHook(_ context.Context, scope forge.Ref, _ int64) error {
	if scope.Repo == "" {
		return errors.ErrUnsupported
	}
	if !f.loses {
		f.probe.Tests++
	}
	return nil
}

func (f *fake) DeleteHook(_ context.Context, scope forge.Ref, _ int64) error {
	f.hookCalls = append(f.hookCalls, "delete "+scope.Owner+"/"+scope.Repo)
	return nil
}

// connect makes a webhook on the repository team/REPO, or on the organisation if repo is empty.
func (f *fake) connect(t *testing.T, driver *account.Driver, repo string) (err error) {
	synctest.Test(t, func(t *testing.T) {
		err = Connection{
			Driver: driver, Bot: f, Admin: f, Scope: forge.Ref{Owner: "team", Repo: repo},
			Hook:       forge.Hook{URL: "https://sotto.test/webhook", Secret: "secret"},
			HTTPClient: &http.Client{Transport: f}, Wait: time.Minute,
			Say: func(format string, args ...any) { f.said = append(f.said, fmt.Sprintf(format, args...)) },
		}.Make(t.Context())
	})
	return err
}

// The README starts the server in the background, and runs connect at once.
func TestAServerThatIsStartingIsHeardBeforeAWebhookIsChanged(t *testing.T) {
	f := newFake()
	f.downFor, f.secret = 2, "another"
	if err := f.connect(t, account.GitHub, "app"); !errors.Is(err, errOtherSecret) {
		t.Errorf("got %v, want the server's refusal of the secret", err)
	}
	expect.Equal(t, "calls about webhooks", f.hookCalls, nil)
}

func TestAnOrganisationIsTestedThroughACopyThatIsRemoved(t *testing.T) {
	f := newFake()
	expect.NoError(t, f.connect(t, account.Gitea, ""))
	expect.Equal(t, "calls about webhooks", f.hookCalls, []string{"put team/", "put Team/app", "delete Team/app"})
	expect.Equal(t, "the last word", f.said[len(f.said)-1], "A test delivery arrived.")
}

func TestALostDeliveryGetsTheAdviceOfItsForge(t *testing.T) {
	for _, driver := range []*account.Driver{account.Gitea, account.GitHub} {
		f := newFake()
		f.loses = true
		message := fmt.Sprint(f.connect(t, driver, "app"))
		expect.Equal(t, message, strings.HasPrefix(message, "no delivery arrived"), true)
		expect.Equal(t, message, strings.Contains(message, "ALLOWED_HOST_LIST"), driver == account.Gitea)
	}
}

func TestAServerThatWouldIgnoreDeliveriesIsASettingsError(t *testing.T) {
	for advice, probe := range map[string]Probe{"no github forge": {Allowed: true}, "SOTTO_REPOSITORIES": {Served: true}} {
		f := newFake()
		f.probe = probe
		err := f.connect(t, account.GitHub, "app")
		if !errors.Is(err, account.ErrSettings) || !strings.Contains(err.Error(), advice) {
			t.Errorf("got %v, want a settings error with %q", err, advice)
		}
	}
}

func TestOnlyAnAppNeedNotBeAWriter(t *testing.T) {
	for login, wantWarning := range map[string]bool{"bot": true, "sotto[bot]": false} {
		f := newFake()
		f.login, f.readOnly = login, true
		expect.NoError(t, f.connect(t, account.GitHub, "app"))
		expect.Equal(t, login, strings.Contains(fmt.Sprint(f.said), "no write access to team/app"), wantWarning)
	}
}
