package inference

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestTokenBytes(t *testing.T) {
	t.Parallel()
	const kib = 1024
	const hybrid = `"block_count":32,"full_attention_interval":4,"attention.head_count":16,` +
		`"attention.key_length":256,"attention.value_length":256,"attention.head_count_kv":`
	for _, c := range []struct {
		name, architecture, keys string
		want                     int64
	}{
		{
			"grouped attention", "llama",
			`"block_count":32,"embedding_length":4096,"attention.head_count":32,"attention.head_count_kv":8`, 128 * kib,
		},
		{"plain attention", "llama", `"block_count":32,"embedding_length":4096,"attention.head_count":32`, 512 * kib},
		{"every fourth layer attends", "qwen35", hybrid + "4", 32 * kib},
		{"the list is hidden", "qwen35", hybrid + "null", 64 * kib},
		{"recurrent layers", "lfm2", `"block_count":3,"attention.key_length":64,"attention.head_count_kv":[0,8,0]`, 2 * kib},
		{
			"a known sliding window", "gptoss",
			`"block_count":24,"attention.sliding_window":128,"attention.key_length":64,"attention.head_count_kv":8`, 24 * kib,
		},
		{
			"an unknown sliding window", "phi3",
			`"block_count":24,"attention.sliding_window":128,"attention.key_length":64,"attention.head_count_kv":8`, 48 * kib,
		},
		{
			"a listed pattern, and shared layers", "gemma4",
			`"block_count":4,"attention.shared_kv_layers":2,"attention.sliding_window":512,"attention.key_length":512,` +
				`"attention.sliding_window_pattern":[true,false,true,false],"attention.head_count_kv":[8,2,8,2]`, 4 * kib,
		},
		{"nothing is told", "x", `"context_length":32768`, 0},
	} {
		var keys map[string]any
		if err := json.Unmarshal([]byte("{"+c.keys+"}"), &keys); err != nil {
			t.Fatal(err)
		}
		shape := modelShape{c.architecture, map[string]any{}}
		for key, value := range keys {
			shape.info[c.architecture+"."+key] = value
		}
		if got := shape.tokenBytes(); got != c.want {
			t.Errorf("%s: got %d bytes, want %d", c.name, got, c.want)
		}
	}
}

func TestTheDefaultTimeoutGrowsWithThePrompt(t *testing.T) {
	t.Parallel()
	for size, want := range map[int]time.Duration{100: 25 * time.Minute, 72_000: 105 * time.Minute} {
		if got := (call{prompt: strings.Repeat("x", size), window: 32768, maxTokens: 600}).defaultTimeout(); got != want {
			t.Errorf("a prompt of %d bytes has %v, want %v", size, got, want)
		}
	}
}
