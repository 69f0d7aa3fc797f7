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
// Up to about this much, interpreting the grammar is quicker than compiling it. Loading it from the cache beats both.
const interpretedBytes = 2 << 10

// A grammar is one language's module, in the two forms in which it can run. Each is loaded on first use.
type grammar struct {
	interpreted, compiled func() (*module, error)
	isCached              bool
	bytesParsed           atomic.Int64
}

func newGrammar(language Language, cacheDir string) *grammar {
	g := &grammar{}
	if cacheDir != "" {
		cacheDir = filepath.Join(cacheDir, "grammars", string(language))
		_, err := os.Stat(cacheDir)
		g.isCached = err == nil
	}
	g.interpreted = sync.OnceValues(
		func() (*module, error) { return load(language, wazero.NewRuntimeConfigInterpreter()) },
	)
	g.compiled = sync.OnceValues(func() (*module, error) { return compile(language, cacheDir) })
	return g
}

// moduleFor returns the module with which to parse a file of the given size.
func (g *grammar) moduleFor(size int) (*module, error) {
	if !g.isCached && g.bytesParsed.Add(int64(size)) <= interpretedBytes {
		return g.interpreted()
	}
	return g.compiled()
}

// compile loads a grammar as machine code, which it keeps in dir. It does without dir if that cannot be used.
func compile(language Language, dir string) (*module, error) {
	config := wazero.NewRuntimeConfig()
	if dir == "" {
		return load(language, config)
	}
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
