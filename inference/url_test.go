package inference_test

import (
	"strings"
	"testing"

	"sotto/inference"
)

func TestParseURL(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "http://127.0.0.1:11434",
		"box":                     "http://box:11434",
		`  "Box:99"  `:            "http://box:99",
		":99":                     "http://127.0.0.1:99",
		"0.0.0.0":                 "http://127.0.0.1:11434",
		"::":                      "http://[::1]:11434",
		"[::1]:99":                "http://[::1]:99",
		"http://[::1]":            "http://[::1]",
		"http://box":              "http://box",
		"HTTPS://box/models/":     "https://box/models",
		"box/models":              "http://box:11434/models",
		"http://box:8080/v1/":     "http://box:8080",
		"https://notollama.com":   "https://notollama.com",
		"https://ollama.com.corp": "https://ollama.com.corp",
	} {
		if got, err := inference.ParseURL(text); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestParseURLRefuses(t *testing.T) {
	for _, text := range []string{
		"ollama.com", "https://OLLAMA.com./", "https://api.ollama.com:443", "https://api.openai.com/v1",
	} {
		_, err := inference.ParseURL(text)
		wantError(t, err, inference.ErrRemote, "model_url")
	}
	for _, text := range []string{
		"me:secret@box", "http://me:secret@box", "http://box?key=secret", "ftp://box", "http://", "box:0", "box:70000",
		"box:x", "a b", "a,b",
	} {
		_, err := inference.ParseURL(text)
		wantError(t, err, inference.ErrConfig, "model_url")
		if strings.Contains(err.Error(), "secret") {
			t.Errorf("the error shows the secret: %v", err)
		}
	}
}
