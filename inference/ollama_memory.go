package inference

import (
	"cmp"
	"context"
	"time"

	ollamamodel "github.com/ollama/ollama/types/model"
)

const (
	placementTimeout = time.Second
	cacheValueBytes  = 2 // Ollama's cache holds 16-bit numbers, unless it is told to use fewer bits
	usualKVHeads     = 8 // few models with grouped attention have more
	maxLayers        = 1024
)

// placement says how the model is loaded. A server that does not tell is taken not to have loaded it.
func (o *ollama) placement(ctx context.Context) Placement {
	ctx, cancel := context.WithTimeout(ctx, placementTimeout)
	defer cancel()
	list, err := o.client.ListRunning(ctx)
	if err != nil {
		return Placement{}
	}
	for _, m := range list.Models {
		if ollamamodel.ParseName(m.Name).EqualFold(ollamamodel.ParseName(o.model)) {
			return Placement{Window: m.ContextLength, Size: m.Size, InGPU: m.SizeVRAM}
		}
	}
	return Placement{}
}

// A modelShape reads the GGUF keys of a model's architecture, as /api/show gives them.
type modelShape struct {
	architecture string
	info         map[string]any
}

// at returns a key's value for a layer. The key may hold one value, or a list with one for each layer.
func (m modelShape) at(key string, layer int) any {
	value := m.info[m.architecture+"."+key]
	if list, ok := value.([]any); ok && layer < len(list) {
		return list[layer]
	}
	return value
}

func (m modelShape) number(key string, layer int) int {
	n, _ := m.at(key, layer).(float64)
	return int(max(n, 0))
}

// tokenBytes returns the size of the key-value cache for each token of the window, or 0 if the model does not tell.
func (m modelShape) tokenBytes() (total int64) {
	for layer := range min(m.number("block_count", 0)-m.number("attention.shared_kv_layers", 0), maxLayers) {
		if m.attendsToAll(layer) {
			heads := max(m.number("attention.head_count", layer), 1)
			key := cmp.Or(m.number("attention.key_length", layer), m.number("embedding_length", layer)/heads)
			value := cmp.Or(m.number("attention.value_length", layer), key)
			total += int64(m.kvHeads(layer)) * int64(key+value) * cacheValueBytes
		}
	}
	return total
}

// kvHeads is 0 for a recurrent layer.
func (m modelShape) kvHeads(layer int) int {
	const key = "attention.head_count_kv"
	if _, ok := m.at(key, layer).(float64); ok {
		return m.number(key, layer)
	}
	// Older servers show a list as null.
	if _, listed := m.info[m.architecture+"."+key]; listed {
		return usualKVHeads
	}
	return m.number("attention.head_count", layer)
}

// attendsToAll reports whether a layer's cache grows with the window. That of a recurrent
// layer does not, nor that of one with a sliding window. In doubt it is true.
func (m modelShape) attendsToAll(layer int) bool {
	if slides, ok := m.at("attention.sliding_window_pattern", layer).(bool); ok {
		return !slides
	}
	interval := m.number("full_attention_interval", layer)
	if interval == 0 && m.number("attention.sliding_window", layer) > 0 {
		// The files of these architectures need not give the pattern.
		interval = map[string]int{
			"gemma2": 2, "gemma3": 6, "gemma3n": 5, "gemma4": 5, "gptoss": 2, "gpt-oss": 2,
		}[m.architecture]
	}
	return interval == 0 || (layer+1)%interval == 0
}
