package realgitea

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
)

// Page signs in with the user's password and returns the HTML at an address,
// as their browser would get it.
func (s *Server) Page(ctx context.Context, as User, address string) (string, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return "", err
	}
	browser := &http.Client{Transport: s.HTTPClient().Transport, Jar: jar}
	form := url.Values{"user_name": {as.Login}, "password": {as.Password}}
	if _, err := visit(ctx, browser, http.MethodPost, s.URL+"/user/login", form); err != nil {
		return "", err
	}
	return visit(ctx, browser, http.MethodGet, address, nil)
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
