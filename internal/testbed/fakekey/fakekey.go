// Package fakekey makes up credentials for tests, so that the repository holds none. One seed always gives one value.
package fakekey

import (
	"encoding/pem"
	"math/rand/v2"
	"strings"
	"testing"
)

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// Random returns n letters and digits, of which the last is a digit. No rule matches them by themselves.
func Random(seed uint64, n int) string {
	random := rand.New(rand.NewPCG(seed, uint64(n)))
	text := make([]byte, n)
	for i := range text {
		text[i] = alphanumeric[random.IntN(len(alphanumeric))]
	}
	return string(text[:n-1]) + "7"
}

// Token returns a value in the format of a GitHub token.
func Token(seed uint64) string { return "ghp" + "_" + Random(seed, 36) }

// PrivateKey returns a PEM file of fifteen lines, whose body ends with a short one.
func PrivateKey(seed byte) string {
	body := make([]byte, 12*48+4)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(body) // It never fails.
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: body}))
}

// ExpectNoTrace fails the test if a text holds any twelve characters in a row of a secret.
func ExpectNoTrace(tb testing.TB, what, text string, secrets ...string) {
	tb.Helper()
	const trace = 12
	for line := range strings.FieldsFuncSeq(strings.Join(secrets, "\n"), func(r rune) bool { return r == '\n' }) {
		for i := 0; i+trace <= len(line) && !strings.HasPrefix(line, "-----"); i++ {
			if at := strings.Index(text, line[i:i+trace]); at >= 0 {
				tb.Errorf("%s holds a secret: %q", what, text[max(0, at-80):min(len(text), at+80)])
				return
			}
		}
	}
}
