package modelhub

import (
	"strings"
	"testing"
)

const quantised = "README.md m-Q4_K_M.gguf m-Q4_K_S.gguf m-Q8_0.gguf m-BF16.gguf m.f16.gguf mmproj-f16.gguf " +
	"Q6_K/m-00001-of-00002.gguf"

func TestChoose(t *testing.T) {
	for _, test := range []struct{ names, choice, want string }{
		{quantised, "q4_k_m", "m-Q4_K_M.gguf"},
		{quantised, "F16", "m.f16.gguf"},
		{quantised, "m-Q8_0.gguf", "m-Q8_0.gguf"},
		{"m.GGUF ._m.gguf mmproj.gguf config.json model.safetensors", "", "m.GGUF"},
		{
			"config.json consolidated.safetensors model.safetensors onnx/config.json run.py tokenizer.json", "",
			"config.json tokenizer.json model.safetensors",
		},
	} {
		got, err := choose("acme/m", strings.Fields(test.names), test.choice)
		if err != nil || strings.Join(got, " ") != test.want {
			t.Errorf("choose(%q, %q) = %q, %v; want %q", test.names, test.choice, got, err, test.want)
		}
	}
}

func TestChooseNeverGuesses(t *testing.T) {
	for _, test := range []struct{ names, choice, want string }{
		{quantised, "", "several GGUF files"},
		{quantised, "Q4_K", "no GGUF file to match"},
		{quantised, "Q6_K", "llama-gguf-split --merge"},
		{"config.json model.safetensors tokenizer.json", "Q8_0", "--quantize"},
		{"model.safetensors tokenizer.json", "", "no config.json"},
		{"config.json model.safetensors", "", "no tokenizer.json"},
		{"config.json pytorch_model.bin", "", "neither"},
	} {
		_, err := choose("acme/m", strings.Fields(test.names), test.choice)
		wantInputError(t, err, test.want)
	}
}

func TestParseReference(t *testing.T) {
	hub := hubAt(t, "https://mirror.example/hf/", "")
	for source, want := range map[string]reference{
		"acme/m-1.5":                              {"acme/m-1.5", "main", ""},
		"acme/m/":                                 {"acme/m", "main", ""},
		"acme/m:Q4_K_M":                           {"acme/m", "main", "Q4_K_M"},
		"hf.co/acme/m:Q8_0":                       {"acme/m", "main", "Q8_0"},
		"acme/m/sub/m.gguf":                       {"acme/m", "main", "sub/m.gguf"},
		"https://mirror.example/hf/acme/m":        {"acme/m", "main", ""},
		"https://huggingface.co/acme/m/tree/v2":   {"acme/m", "v2", ""},
		"hf.co/acme/m/resolve/main/a%20b.gguf?x=": {"acme/m", "main", "a b.gguf"},
		"models/m.gguf":                           {},
		"./acme/m":                                {},
		"../m":                                    {},
		"/acme/m":                                 {},
		"https://other.example/acme/m":            {},
	} {
		if got, ok := hub.parseReference(source); got != want || ok != (want != reference{}) {
			t.Errorf("parseReference(%q) = %+v, %v; want %+v", source, got, ok, want)
		}
	}
}
