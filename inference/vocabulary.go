package inference

import (
	"errors"
	"fmt"
)

// Token types in a GGUF file.
const (
	normalToken  = 1
	controlToken = 3
)

// A vocabulary is the tokenizer's part of a GGUF file's metadata.
type vocabulary struct {
	Architecture string   `json:"general.architecture"`
	Kind         string   `json:"tokenizer.ggml.model"`
	Pre          string   `json:"tokenizer.ggml.pre"`
	Tokens       []string `json:"tokenizer.ggml.tokens"`
	Types        []int    `json:"tokenizer.ggml.token_type"`
}

// A split is a pre-tokenizer: it cuts text into the spans within which bytes may merge.
type split struct {
	pattern string
	digits  int
}

const (
	contraction = `(?i:'s|'t|'re|'ve|'m|'ll|'d)`
	wordLead    = `[^\r\n\p{L}\p{N}]?`
	spaces      = `\s*[\r\n]+|\s+(?!\S)|\s+`
)

func wordSplit(digits int) split {
	return split{
		fmt.Sprintf(`%s|%s\p{L}+|\p{N}{1,%d}| ?[^\s\p{L}\p{N}]+[\r\n]*|%s`, contraction, wordLead, digits, spaces), digits,
	}
}

// caseSplit also cuts camelCase into its words.
func caseSplit(digits int, suffix string) split {
	const upper, lower = `[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`, `[\p{Ll}\p{Lm}\p{Lo}\p{M}]`
	word := wordLead + `(?:` + upper + `*` + lower + `+|` + upper + `+` + lower + `*)` + suffix
	return split{fmt.Sprintf(`%s|\p{N}{1,%d}| ?[^\s\p{L}\p{N}]+[\r\n/]*|%s`, word, digits, spaces), digits}
}

// split knows pre-tokenizers by name, since a GGUF file does not spell them out.
func (v vocabulary) split() (split, bool) {
	for _, name := range []string{v.Pre, v.Architecture} {
		switch name {
		case "qwen2", "qwen3", "qwen3moe", "qwen3next", "qwen35", "qwen35moe", "deepseek-r1-qwen":
			return wordSplit(1), true
		case "llama-bpe", "llama3", "smaug-bpe", "dbrx", "glm4":
			return wordSplit(3), true
		case "gpt-4o", "gptoss", "gpt-oss", "llama4":
			return caseSplit(3, contraction+"?"), true
		case "tekken":
			return caseSplit(1, ""), true
		case "smollm", "starcoder", "refact", "command-r":
			return split{`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+|\s+(?![^\s\p{N}])|\s+`, 1}, true
		}
	}
	// llama.cpp's fallback, which keeps punctuation apart from the space before it.
	const marks = `\p{P}$+<=>^~|`
	return split{
		`[` + marks + `]+| ?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}` + marks + `]+|\s+(?![^\s` + marks + `])|\s+`, 3,
	}, v.Pre == "default"
}

func (v vocabulary) control() []string {
	var control []string
	for id, kind := range v.Types[:min(len(v.Types), len(v.Tokens))] {
		if kind == controlToken {
			control = append(control, v.Tokens[id])
		}
	}
	return control
}

// counter works for byte-level BPE whose ids are in the order of its merges.
func (v vocabulary) counter() (*counter, error) {
	if len(v.Tokens) == 0 {
		return nil, errors.New("the server gives no vocabulary")
	}
	s, known := v.split()
	if v.Kind != "gpt2" || !known {
		return nil, fmt.Errorf("the tokenizer %q with the pre-tokenizer %q is not supported", v.Kind, v.Pre)
	}
	alphabet := byteAlphabet()
	ranks := make(map[string]int, len(v.Tokens))
	var raw []byte
	for id, text := range v.Tokens {
		if id < len(v.Types) && v.Types[id] != normalToken {
			continue
		}
		raw = raw[:0]
		for _, r := range text {
			raw = append(raw, alphabet[r])
		}
		ranks[string(raw)] = id
	}
	encoder, err := newEncoder(ranks, s.pattern)
	if err != nil {
		return nil, err
	}
	return newCounter(encoder, s.digits), nil
}

// byteAlphabet undoes GPT-2's spelling, in which a printable Latin-1 byte stands
// for itself and the others are numbered from U+0100.
func byteAlphabet() map[rune]byte {
	alphabet, next := map[rune]byte{}, rune(0x100)
	for b := range rune(0x100) {
		if (b > 0x20 && b < 0x7f) || (b > 0xa0 && b != 0xad) {
			alphabet[b] = byte(b)
		} else {
			alphabet[next] = byte(b)
			next++
		}
	}
	return alphabet
}
