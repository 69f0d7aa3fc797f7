// Package syntax parses source files into syntax trees.
//
// The parser is tree-sitter, compiled to WebAssembly and run by wazero, so the program needs no C library. The folder
// grammars has one module for each language, and `make grammars` rebuilds them.
//
// A grammar accepts some code that a compiler refuses, and refuses some that is valid, above all in C and C++. So an
// error in a tree means little until it is compared with the errors of the same file before a change.
package syntax

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// The limits on one file.
const (
	// MaxBytes is the size of the largest file that is parsed.
	MaxBytes = 1 << 20
	// MaxDepth is the most ancestors that a node may have, so it is safe to recurse over a tree.
	MaxDepth = 2000

	maxMemory = 96 << 20
	maxTime   = 5 * time.Second
)

// The reasons why a file has no tree. Each is worded to follow the file's name.
var (
	ErrUnsupported = errors.New("there is no grammar for its language")
	ErrTooLarge    = errors.New("it is too large to parse")
	ErrTooDeep     = errors.New("it is nested too deeply to parse")
	ErrTooSlow     = errors.New("it takes too long to parse")
)

// A Parser parses files of every language, and remembers its recent trees. It is safe for concurrent use, and a
// process needs only one. It loads a grammar when the first file of that language is parsed.
type Parser struct {
	cacheDir string
	timeout  time.Duration
	// slots limits how many files are parsed at once, and with that the memory in use.
	slots  *semaphore.Weighted
	recent recent

	mu       sync.Mutex
	grammars map[Language]*grammar
}

// NewParser returns a parser that keeps compiled grammars under sotto's cache folder.
// If cacheDir is "" or cannot be written, each process compiles them again.
func NewParser(cacheDir string) *Parser {
	return &Parser{
		cacheDir: cacheDir,
		timeout:  maxTime,
		slots:    semaphore.NewWeighted(int64(min(runtime.GOMAXPROCS(0), 4))),
		grammars: map[Language]*grammar{},
	}
}

// Parse returns the tree of a file, whose path says only which language it is in. A file with syntax errors has a tree
// too: see [Tree.Errors]. The error wraps [ErrUnsupported], [ErrTooLarge], [ErrTooDeep] or [ErrTooSlow], or is that of
// the context. The tree may be shared with other callers, and must not be modified.
//
// A nil Parser supports no language.
func (p *Parser) Parse(ctx context.Context, path string, source []byte) (*Tree, error) {
	tree, err := p.parseOnce(ctx, LanguageOf(path), source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return tree, nil
}

// parseOnce parses a text unless its tree, or the reason why it has none, is remembered.
func (p *Parser) parseOnce(ctx context.Context, language Language, source []byte) (*Tree, error) {
	switch {
	case p == nil || language == "":
		return nil, ErrUnsupported
	case len(source) > MaxBytes:
		return nil, ErrTooLarge
	}
	r := p.recent.get(textKey{language, sha256.Sum256(source)}, len(source))
	if err := r.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.lock.Release(1)
	if r.tree == nil && (r.err == nil || time.Since(r.failed) > retryAfter) {
		tree, err := p.parse(ctx, language, source)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		r.tree, r.err, r.failed = tree, err, time.Now()
	}
	return r.tree, r.err
}

func (p *Parser) parse(ctx context.Context, language Language, source []byte) (*Tree, error) {
	module, err := p.grammar(language).moduleFor(len(source))
	if err != nil {
		return nil, fmt.Errorf("load the grammar: %w", err)
	}
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.slots.Release(1)
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	return module.parse(ctx, language, source)
}

func (p *Parser) grammar(language Language) *grammar {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.grammars[language] == nil {
		p.grammars[language] = newGrammar(language, p.cacheDir)
	}
	return p.grammars[language]
}
