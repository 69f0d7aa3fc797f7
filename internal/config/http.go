package config

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
)

// HTTPClient returns a client that trusts CAFile as well as the system's
// authorities. It has no overall timeout.
func (s Settings) HTTPClient() (*http.Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if s.CAFile != "" {
		pem, err := os.ReadFile(s.CAFile)
		if err == nil {
			pem, err = toUTF8(pem)
		}
		if err != nil {
			return nil, Error{fmt.Errorf("ca_file: %w", err)}
		}
		pool, err := x509.SystemCertPool()
		if err != nil {
			return nil, fmt.Errorf("load the system's certificates: %w", err)
		}
		if !pool.AppendCertsFromPEM(pem) {
			return nil, Error{fmt.Errorf("ca_file: %s holds no PEM certificate", s.CAFile)}
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: pool}
	}
	return &http.Client{Transport: transport}, nil
}
