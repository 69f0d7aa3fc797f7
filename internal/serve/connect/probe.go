package connect

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/store"
)

// A Probe is what a running server knows of a repository or an organisation.
// Not every forge's API shows deliveries, so the server is asked whether one arrived.
type Probe struct {
	// Tests counts the test deliveries that have come from it.
	Tests int `json:"tests"`
	// Served is true if the server has its forge, and Allowed if the allowlist has it.
	Served  bool `json:"served"`
	Allowed bool `json:"allowed"`
}

// ProbeKey returns the bearer key for a probe, which shows that its sender has
// the webhook's secret. It signs no JSON, so it cannot pass for a delivery's signature.
func ProbeKey(secret string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("sotto probe"))
	return hex.EncodeToString(mac.Sum(nil))
}

var errOtherSecret = account.SettingsErrorf(
	"the server has another SOTTO_WEBHOOK_SECRET; give the same here, or restart it with this one")

const (
	// startTimeout is how long a server that was just started may take to set up its database and listen.
	startTimeout = 5 * time.Second
	pollInterval = 200 * time.Millisecond
)

// awaitServer probes until something listens or startTimeout has passed, and returns the last probe's error.
func (c Connection) awaitServer(ctx context.Context) error {
	for deadline := time.Now().Add(startTimeout); ; time.Sleep(pollInterval) {
		_, err := c.probe(ctx, c.Scope)
		failed, ok := errors.AsType[*net.OpError](err)
		if !ok || failed.Op != "dial" || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

func (c Connection) probe(ctx context.Context, scope forge.Ref) (p Probe, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	query := url.Values{"scope": {store.Name{Forge: c.Driver.Kind, Ref: scope}.Repository()}}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Hook.URL+"?"+query.Encode(), nil)
	if err != nil {
		return p, fmt.Errorf("ask %s: %w", c.Hook.URL, err)
	}
	req.Header.Set("Authorization", "Bearer "+ProbeKey(c.Hook.Secret))
	client := *c.HTTPClient
	// A forge would not follow a redirect, so the probe must not.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	resp, err := client.Do(req)
	if err != nil {
		return p, fmt.Errorf("%w; check that sotto serve is running, and can be reached from here at SOTTO_PUBLIC_URL", err)
	}
	defer resp.Body.Close()
	body := json.NewDecoder(io.LimitReader(resp.Body, 1<<10))
	var refusal struct{ Status, Reason string }
	switch notAllowed := resp.StatusCode == http.StatusMethodNotAllowed; {
	case notAllowed && body.Decode(&refusal) == nil && refusal.Status == "error" && refusal.Reason != "":
		return p, errOtherSecret
	case notAllowed:
		return p, fmt.Errorf("%s refuses GET, so no delivery can be seen to arrive; let GET through the proxy too",
			c.Hook.URL)
	case resp.StatusCode != http.StatusOK || body.Decode(&p) != nil:
		return p, fmt.Errorf("%s answered %s, and not as sotto serve does; check SOTTO_PUBLIC_URL", c.Hook.URL, resp.Status)
	}
	return p, nil
}
