package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"sotto/inference"
	"sotto/internal/cache"
	"sotto/internal/config"
)

// windowRecords keeps a file in the cache folder for each server that a set of models is used on.
// A file that cannot be read or written is no error: the window is then chosen afresh.
type windowRecords struct {
	settings config.Settings
	names    []string // of the models
	// learnOnly stores a record only if it holds more than a choice, which can be made again.
	learnOnly bool
}

// update passes a server's record to edit, stores it if it changed, and returns it.
func (r windowRecords) update(server *url.URL, edit func(*windowRecord)) (record windowRecord) {
	if r.settings.CacheDir == "" {
		edit(&record)
		return record
	}
	name := fmt.Sprintf("%x.json", sha256.Sum256(fmt.Appendf(nil, "%s %q", server, r.names)))
	path := filepath.Join(r.settings.CacheDir, "context-windows", name)
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &record) != nil {
		record = windowRecord{}
	}
	before := record
	edit(&record)
	learned := record.Proven > smallWindow || record.Limit.Tokens > 0
	if data, err := json.Marshal(record); err == nil && record != before && (learned || !r.learnOnly) {
		_ = cache.WriteFile(path, data)
	}
	return record
}

// last returns the window that was last chosen for a server that cannot be asked now.
func (r windowRecords) last(server *url.URL) Window {
	if tokens := r.update(server, func(*windowRecord) {}).Window.Tokens; tokens > 0 {
		return Window{tokens, fmt.Sprintf("%s could not be asked, and had that window last time", server)}
	}
	return Window{smallWindow, fmt.Sprintf("%s could not be asked, so the smallest automatic one is assumed", server)}
}

func (r windowRecords) servers() (servers []*url.URL) {
	for _, address := range r.settings.ModelURL {
		if base, err := inference.ParseURL(address); err == nil {
			servers = append(servers, base)
		}
	}
	return servers
}

// stepDown returns the step below a window at which a server ran out of memory, and remembers that.
func (r windowRecords) stepDown(failed int) int {
	tokens := largestStep(func(tokens int) bool { return tokens < failed })
	cause := fmt.Sprintf("a server ran out of memory with a window of %d", failed)
	for _, server := range r.servers() {
		r.update(server, func(record *windowRecord) { record.setLimit(tokens, cause, time.Now()) })
	}
	return tokens
}

// AssumedWindow returns the main model's window as far as it is known without asking a server.
func AssumedWindow(s config.Settings) Window {
	if s.ContextWindow > 0 {
		return Window{s.ContextWindow, setByOperator}
	}
	var w Window
	records := windowRecords{settings: s, names: modelsBeside(s, s.Model)}
	for _, server := range records.servers() {
		w.lowerTo(records.last(server))
	}
	return cmp.Or(w, Window{smallWindow, "there is no server to ask"})
}
