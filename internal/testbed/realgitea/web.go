package realgitea

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
)

// Page signs in with the user's password and returns the HTML at an address,
// as their browser would get it.
func (s *Server) Page(ctx context.Context, as User, address string) (string, error) {
	browser, err := s.signIn(ctx, as)
	if err != nil {
		return "", err
	}
	return visit(ctx, browser, http.MethodGet, address, nil)
}

// Submit signs in with the user's password and posts a form to an address, for
// what the API cannot do.
func (s *Server) Submit(ctx context.Context, as User, address string, form url.Values) error {
	browser, err := s.signIn(ctx, as)
	if err != nil {
		return err
	}
	to, err := url.Parse(address)
	if err != nil {
		return err
	}
	form = maps.Clone(form)
	for _, cookie := range browser.Jar.Cookies(to) {
		if cookie.Name == "_csrf" {
			form.Set(cookie.Name, cookie.Value)
		}
	}
	_, err = visit(ctx, browser, http.MethodPost, address, form)
	return err
}

func (s *Server) signIn(ctx context.Context, as User) (*http.Client, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	browser := &http.Client{Transport: s.HTTPClient().Transport, Jar: jar}
	_, err = visit(ctx, browser, http.MethodPost, s.URL+"/user/login",
		url.Values{"user_name": {as.Login}, "password": {as.Password}})
	return browser, err
}

func visit(ctx context.Context, browser *http.Client, method, address string, form url.Values) (string, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := browser.Do(req)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s %s: %s", method, address, resp.Status)
	}
	page, err := io.ReadAll(resp.Body)
	return string(page), err
}
