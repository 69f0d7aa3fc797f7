package connect

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"sotto/forge"
	"sotto/internal/account"
)

// starting is the way to a server that does not listen until it has been tried twice.
type starting struct{ tries atomic.Int32 }

func (s *starting) RoundTrip(req *http.Request) (*http.Response, error) {
	if s.tries.Add(1) <= 2 {
		return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	}
	return http.DefaultTransport.RoundTrip(req)
}

// The README starts the server in the background, and runs connect at once.
func TestAServerThatIsStartingIsHeardBeforeAWebhookIsChanged(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusMethodNotAllowed)
		_, _ = io.WriteString(w, `{"status": "error", "reason": "deliveries are sent with POST"}`)
	}))
	defer server.Close()
	// It has no Admin to call.
	c := Connection{Driver: account.Gitea, Hook: forge.Hook{URL: server.URL}, HTTPClient: &http.Client{Transport: &starting{}}}
	if err := c.Make(t.Context()); !errors.Is(err, errOtherSecret) {
		t.Errorf("got %v, want the server's refusal of the secret", err)
	}
}
