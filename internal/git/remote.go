package git

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A Remote is a repository that is served over HTTP or HTTPS.
type Remote struct {
	// URL holds no credential.
	URL string
	// Authorization is the value of that header, or empty. It goes to URL alone.
	Authorization string
	// CAFile names PEM certificates to trust as well as the system's.
	CAFile string

	// stall is how long a transfer may stand still, if not stallTimeout.
	stall time.Duration
}

// check returns an error if the remote is not safe to use. The error
// quotes neither the URL nor the header, as either may hold a secret.
func (r Remote) check() error {
	u, err := url.Parse(r.URL)
	switch {
	case err != nil, u.Scheme != "http" && u.Scheme != "https", u.Host == "":
		return errors.New("a repository's address must be an http or https URL")
	case u.User != nil, u.RawQuery != "", u.Fragment != "":
		return errors.New("a repository's address must hold no user, password or query: give the token as a setting")
	case strings.ContainsAny(r.Authorization, "\r\n\x00"):
		return errors.New("the token has a line break in it: set it again")
	default:
		return nil
	}
}

// runner returns a runner that reaches the remote, from the repository at dir.
func (r Remote) runner(dir string) (runner, error) {
	if err := r.check(); err != nil {
		return runner{}, err
	}
	proxy, err := r.proxy()
	if err != nil {
		return runner{}, err
	}
	settings := []string{
		"http.followRedirects", "false", "http.proxy", proxy,
		"http.lowSpeedLimit", "1", "http.lowSpeedTime", strconv.Itoa(int(cmp.Or(r.stall, stallTimeout).Seconds())),
		"gc.autoDetach", "false", "maintenance.autoDetach", "false",
	}
	if r.Authorization != "" {
		settings = append(settings, "http."+r.URL+".extraHeader", "Authorization: "+r.Authorization)
	}
	if r.CAFile != "" || os.Getenv("SSL_CERT_FILE") != "" {
		bundle := filepath.Join(dir, "ca.pem")
		if err := r.writeBundle(bundle); err != nil {
			return runner{}, err
		}
		settings = append(settings, "http.sslCAInfo", bundle, "http.schannelUseSSLCAInfo", "true")
	}
	// With another home folder, curl finds no .netrc to take passwords from.
	env := append(isolatedEnv(dir, settings...), "GIT_ALLOW_PROTOCOL=http:https", "GIT_ASKPASS=", "SSH_ASKPASS=", "NETRC=",
		"HOME="+dir)
	return runner{dir: dir, env: env, timeout: fetchTimeout}, nil
}

// proxy returns the proxy that sotto's other requests to the host would use.
func (r Remote) proxy() (string, error) {
	target, err := url.Parse(r.URL)
	if err != nil {
		return "", err
	}
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: target})
	if err != nil || proxy == nil {
		return "", err
	}
	return proxy.String(), nil
}

// writeBundle joins CAFile to the system's certificates, as git takes one file
// in place of those.
func (r Remote) writeBundle(path string) error {
	bundle := systemRoots()
	if r.CAFile != "" {
		extra, err := os.ReadFile(r.CAFile)
		if err != nil {
			return fmt.Errorf("read the CA file: %w", err)
		}
		if !x509.NewCertPool().AppendCertsFromPEM(extra) {
			return fmt.Errorf("the CA file %s holds no PEM certificate", r.CAFile)
		}
		bundle = append(append(bundle, '\n'), extra...)
	}
	return os.WriteFile(path, bundle, 0o600)
}

func systemRoots() []byte {
	for _, path := range []string{
		os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	} {
		if roots, err := os.ReadFile(path); err == nil {
			return roots
		}
	}
	return nil
}

// explain adds advice to a failed fetch, and takes out the token in case the
// server repeated it.
func (r Remote) explain(err error) error {
	exit, ok := errors.AsType[*exitError](err)
	if !ok {
		return err
	}
	if words := strings.Fields(r.Authorization); len(words) > 0 {
		exit.message = strings.ReplaceAll(exit.message, words[len(words)-1], "[token]")
	}
	says := func(text string) bool { return gitSaid(err, text) }
	switch {
	case says("couldn't find remote ref"):
		return fmt.Errorf("%w: %w", ErrUnknownRevision, err)
	case says("could not read Username"), says("Authentication failed"), says("error: 403"):
		return fmt.Errorf("access denied: set a token that can read the repository: %w", err)
	case says("error: 30"):
		return fmt.Errorf("the server redirects, which is not followed: use its final address: %w", err)
	case says("certificate"):
		return fmt.Errorf("if the server has a private CA, name its file in SOTTO_CA_FILE: %w", err)
	default:
		return err
	}
}
