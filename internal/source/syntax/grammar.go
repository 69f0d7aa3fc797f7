package syntax

import (
	"compress/gzip"
	"context"
	"embed"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/tetratelabs/wazero"
)

//go:embed grammars/*.wasm.gz
var modules embed.FS

// interpretedBytes is how much source of a language is parsed before its grammar is compiled to machine code.
// Interpreting the grammar is quicker than compiling it, up to about this much.
const interpretedBytes = 4 << 10

// A grammar is one language's module, in the two forms in which it can run. Each is loaded on first use.
type grammar struct {
	interpreted, compiled func() (*module, error)
	bytesParsed           atomic.Int64
}

func newGrammar(language Language, cacheDir string) *grammar {
	return &grammar{
		interpreted: sync.OnceValues(func() (*module, error) {
			return load(language, wazero.NewRuntimeConfigInterpreter())
		}),
		compiled: sync.OnceValues(func() (*module, error) { return compile(language, cacheDir) }),
	}
}

// moduleFor returns the module with which to parse a file of the given size.
func (g *grammar) moduleFor(size int) (*module, error) {
	if g.bytesParsed.Add(int64(size)) <= interpretedBytes {
		return g.interpreted()
	}
	return g.compiled()
}

// compile loads a grammar as machine code. It does without the cache if that cannot be used.
func compile(language Language, cacheDir string) (*module, error) {
	config := wazero.NewRuntimeConfig()
	if cacheDir == "" {
		return load(language, config)
	}
	dir := filepath.Join(cacheDir, "grammars", string(language))
	if cache, err := wazero.NewCompilationCacheWithDir(dir); err == nil {
		if m, err := load(language, config.WithCompilationCache(cache)); err == nil {
			return m, nil
		}
		// Wazero does not replace a damaged entry. Once it is removed, the next process writes a new one.
		_ = os.RemoveAll(dir)
	}
	return load(language, config)
}

// load takes no context, because its result is shared by every review.
func load(language Language, config wazero.RuntimeConfig) (*module, error) {
	file, err := modules.Open("grammars/" + string(language) + ".wasm.gz")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	code, err := io.ReadAll(unpacked)
	if err != nil {
		return nil, err
	}
	return newModule(context.Background(), code, config)
}
