package transport_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

const token = "5ec2e75ec2e7"

// An answer is one of a script. Status 0 is a lost connection, and hang none.
type answer struct {
	status int
	header []string // names and values
	body   string
}

const hang = -1

// A script stands in for the network. Its last answer repeats.
type script struct {
	answers []answer
	seen    []string
}

func (s *script) RoundTrip(req *http.Request) (*http.Response, error) {
	a := s.answers[min(len(s.seen), len(s.answers)-1)]
	body, err := io.ReadAll(req.Body)
	s.seen = append(s.seen, fmt.Sprintf("%s %s %s", req.Method, req.URL, body))
	switch {
	case err != nil, a.status == 0:
		return nil, io.ErrUnexpectedEOF
	case a.status == hang:
		<-req.Context().Done()
		return nil, req.Context().Err()
	}
	w := httptest.NewRecorder()
	for pair := range slices.Chunk(a.header, 2) {
		w.Header().Set(pair[0], pair[1])
	}
	w.WriteHeader(a.status)
	_, _ = w.WriteString(a.body)
	return w.Result(), nil
}

func (s *script) send(ctx context.Context, method string) error {
	api := &url.URL{Scheme: "https", Host: "forge.test"}
	client := &http.Client{Transport: transport.New(transport.Options{API: api, HTTPClient: &http.Client{Transport: s}})}
	req, err := http.NewRequestWithContext(ctx, method, "https://forge.test/old", strings.NewReader("body"))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "token "+token)
	resp, err := client.Do(req)
	if err != nil {
		return transport.Wrap(err, "call")
	}
	return resp.Body.Close()
}

func TestRetries(t *testing.T) {
	const date = "Sat, 01 Jan 2033 00:00:00 GMT" // 1988150400, far from our own clock
	ok := answer{status: 200}
	spent := func(reset string) []string {
		return []string{"Date", date, "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", reset}
	}
	for name, c := range map[string]struct {
		method  string
		answers []answer
		sent    int
		waited  time.Duration
		err     string
	}{
		"read after passing faults": {"GET", []answer{{status: 502}, {}, ok}, 3, 1500 * time.Millisecond, ""},
		"read gives up":             {"GET", []answer{{status: 503}}, 4, 3500 * time.Millisecond, "try again later"},
		"silence":                   {"POST", []answer{{status: hang}}, 1, time.Minute, "can be reached"},
		"create may have landed":    {"POST", []answer{{status: 502}, ok}, 1, 0, "HTTP 502"},
		"create lost its answer":    {"POST", []answer{{}, ok}, 1, 0, "can be reached"},
		"delete lost its answer":    {"DELETE", []answer{{}, {status: 404}}, 2, 500 * time.Millisecond, ""},
		"plain refusal":             {"GET", []answer{{status: 403}, ok}, 1, 0, "HTTP 403"},
		"retry after seconds": {"POST", []answer{
			{status: 429, header: []string{"Retry-After", "7"}}, ok,
		}, 2, 7 * time.Second, ""},
		"retry after a date": {
			"POST",
			[]answer{
				{status: 403, header: []string{"Date", date, "Retry-After", "Sat, 01 Jan 2033 00:00:09 GMT"}}, ok,
			},
			2, 9 * time.Second, "",
		},
		"reset by the forge's clock": {
			"POST",
			[]answer{{status: 403, header: spent("1988150430")}, ok},
			2,
			31 * time.Second, "",
		},
		"limit with no time": {"POST", []answer{
			{status: 403, body: `{"message":"secondary rate limit"}`}, ok,
		}, 2, time.Minute, ""},
		"limit too long to wait for": {
			"GET",
			[]answer{{status: 429, header: spent("1988153999")}, ok},
			1, 0,
			"try again in 1h0m0s",
		},
		"waits add up": {
			"GET",
			[]answer{{status: 429, header: []string{"Retry-After", "100"}}},
			2,
			100 * time.Second, "rate limited",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, start := &script{answers: c.answers}, time.Now()
				err := s.send(t.Context(), c.method)
				if (err != nil) != (c.err != "") || !strings.Contains(fmt.Sprint(err), c.err) || len(s.seen) != c.sent ||
					time.Since(start) != c.waited {
					t.Errorf("sent %d in %s with error %v, want %d in %s with %q", len(s.seen), time.Since(start), err, c.sent,
						c.waited, c.err)
				}
			})
		})
	}
}

func TestWaitPastTheDeadlineIsNotBegun(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	s := &script{answers: []answer{{status: 429}}}
	if err := s.send(ctx, "GET"); !errors.Is(err, forge.ErrRateLimited) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsHaveAKindAndHideTheToken(t *testing.T) {
	for status, kind := range map[int]error{
		401: forge.ErrDenied, 423: forge.ErrDenied, 404: forge.ErrNotFound, 413: forge.ErrRefused, 422: forge.ErrRefused,
	} {
		body := `{"message":"bad ` + token + `\u001b\n","errors":["one",{"message":"two"}]}`
		err := (&script{answers: []answer{{status: status, body: body}}}).send(t.Context(), "POST")
		if !errors.Is(err, kind) || !strings.HasSuffix(err.Error(), "(bad [token] : one: two)") {
			t.Errorf("%d gave %q, want %v", status, err, kind)
		}
	}
}

func TestRedirects(t *testing.T) {
	to := func(status int, location string) *script {
		return &script{answers: []answer{{status: status, header: []string{"Location", location}}, {status: 200}}}
	}
	for _, status := range []int{301, 307} {
		s := to(status, "/new")
		if err := s.send(t.Context(), "POST"); err != nil || s.seen[1] != "POST https://forge.test/new body" {
			t.Errorf("%d: sent %q, with error %v", status, s.seen, err)
		}
	}
	for advice, s := range map[string]*script{
		"sign-in proxy":           to(302, "/login"),
		"https://sub.forge.test":  to(307, "https://sub.forge.test/"),
		"http://forge.test":       to(307, "http://forge.test/"),
		"https://forge.test:8443": to(307, "https://forge.test:8443/"),
	} {
		if err := s.send(t.Context(), "PATCH"); !strings.Contains(fmt.Sprint(err), advice) || len(s.seen) != 1 {
			t.Errorf("sent %q, with error %v; want one request and %q", s.seen, err, advice)
		}
	}
}

func TestHugeAnswerIsRefusedOnce(t *testing.T) {
	s := &script{answers: []answer{{status: 200, body: strings.Repeat("x", 64<<20+1)}}}
	if err := s.send(t.Context(), "GET"); !strings.Contains(fmt.Sprint(err), "larger than 64 MB") || len(s.seen) != 1 {
		t.Errorf("sent %d, with error %v", len(s.seen), err)
	}
}
