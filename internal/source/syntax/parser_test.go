package syntax

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"sotto/internal/testbed/expect"
)

// samples has a file for each grammar. Each defines a function f on line 2, with the kind of node given.
func samples() []struct{ path, source, kind string } {
	return []struct{ path, source, kind string }{
		{"a.go", "package a\nfunc f() int { return g(1) }\n", "function_declaration"},
		{"a.py", "import g\ndef f():\n    return g(f'{1}')\n", "function_definition"},
		{"a.jsx", "// é\nfunction f() { return <a b={g(`1`)} /> }\n", "function_declaration"},
		{"a.ts", "// é\nfunction f(): number { return <number>g(1) }\n", "function_declaration"},
		{"a.tsx", "// é\nfunction f(): Node { return <a b={g(1)} /> }\n", "function_declaration"},
		{"A.java", "class A {\nint f() { return g(1); }\n}\n", "method_declaration"},
		{"a.rs", "use g;\nfn f() -> i32 { g(r#\"1\"#) }\n", "function_item"},
		{"a.c", "#include <g.h>\nint f(void) { return g(1); }\n", "function_definition"},
		{"a.cpp", "#include <g>\nauto f() { return g::h<int>(R\"(1)\"); }\n", "function_definition"},
		{"A.cs", "class A {\nint f() { return g($\"{1}\"); }\n}\n", "method_declaration"},
		{"a.php", "<?php\nfunction f() { return g(\"$a\"); }\n", "function_definition"},
		{"a.rb", "require 'g'\ndef f\n  g(\"#{1}\")\nend\n", "method"},
		{"a.kt", "package a\nfun f(): Int { return g(1) }\n", "function_declaration"},
	}
}

func mustParse(tb testing.TB, p *Parser, path, source string) *Tree {
	tb.Helper()
	tree, err := p.Parse(tb.Context(), path, []byte(source))
	expect.NoError(tb, err)
	return tree
}

func first(tree *Tree, kind string) Node {
	for n := range tree.Root.All() {
		if n.Kind() == kind {
			return n
		}
	}
	return Node{}
}

func TestEveryGrammarReadsAFileHoweverItIsSaved(t *testing.T) {
	p := NewParser("")
	for _, s := range samples() {
		t.Run(s.path, func(t *testing.T) {
			tree := mustParse(t, p, s.path, s.source)
			expect.Equal(t, "errors", len(tree.Errors()), 0)
			expect.Equal(t, "the function's line", first(tree, s.kind).StartLine(), 2)

			saved := mustParse(t, p, s.path, "\ufeff"+strings.ReplaceAll(s.source, "\n", "\r\n"))
			expect.Equal(t, "the tree with a BOM and CRLF", saved.Root.String(), tree.Root.String())
			expect.Equal(t, "the function's line", first(saved, s.kind).StartLine(), 2)

			if broken := mustParse(t, p, s.path, strings.Replace(s.source, "f", "f ) ]", 1)+"((("); len(broken.Errors()) == 0 {
				t.Errorf("no error in %s", broken.Root)
			}
			expect.Equal(t, "errors in an empty file", len(mustParse(t, p, s.path, "").Errors()), 0)
		})
	}
}

func TestAFilePastALimitIsRefusedAndTheParserGoesOn(t *testing.T) {
	p := NewParser("")
	p.timeout = time.Minute
	for _, c := range []struct {
		path, source string
		want         error
	}{
		{"a.txt", "text", ErrUnsupported},
		{"a.go", strings.Repeat("\n", MaxBytes+1), ErrTooLarge},
		{"a.go", "var a = " + strings.Repeat("!", MaxDepth) + "b\n", ErrTooDeep},
	} {
		if _, err := p.Parse(t.Context(), c.path, []byte(c.source)); !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
	long := []byte("// " + strings.Repeat("a", 10000))
	p.timeout = 0
	if _, err := p.Parse(t.Context(), "a.go", long); !errors.Is(err, ErrTooSlow) {
		t.Errorf("with no time: %v", err)
	}
	p.timeout = time.Minute
	expect.Equal(t, "the next tree", mustParse(t, p, "a.go", "package a\n").Root.String(),
		"(source_file (package_clause (package_identifier)))")
}

func TestACancelledParseIsNotRemembered(t *testing.T) {
	p := NewParser("")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Parse(ctx, "a.go", []byte("package a\n")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	mustParse(t, p, "a.go", "package a\n")
}

func TestCallersShareOneTree(t *testing.T) {
	p := NewParser("")
	trees := make([]*Tree, 8)
	var group sync.WaitGroup
	for i := range trees {
		group.Go(func() { trees[i], _ = p.Parse(t.Context(), "a.go", []byte("package a\n")) })
	}
	group.Wait()
	for _, tree := range trees {
		if tree != mustParse(t, p, "b.go", "package a\n") {
			t.Fatal("the same text was parsed twice")
		}
	}
}

func TestFilesAreParsedSideBySide(t *testing.T) {
	p := NewParser("")
	var group sync.WaitGroup
	for n := 1; n <= 16; n++ {
		group.Go(func() {
			tree, err := p.Parse(t.Context(), "a.go", []byte(strings.Repeat("var a = 1\n", n)))
			if err != nil || len(tree.Root.Children()) != n {
				t.Errorf("the file with %d declarations: %v", n, err)
			}
		})
	}
	group.Wait()
}

func TestOnlyRecentResultsAreKept(t *testing.T) {
	var c recent
	used, unused := c.get(textKey{language: Go}, 1), c.get(textKey{language: C}, 1)
	for i := range byte(10) {
		c.get(textKey{sum: [32]byte{i}}, generationBytes/3)
		expect.Equal(t, "the result in use is kept", c.get(textKey{language: Go}, 1) == used, true)
	}
	expect.Equal(t, "the other is kept", c.get(textKey{language: C}, 1) == unused, false)
}

func TestTheCacheIsWrittenAndIsNotNeeded(t *testing.T) {
	dir := t.TempDir()
	source := "package a\n" + strings.Repeat("\n", interpretedBytes)
	entries := func() []string {
		files, err := filepath.Glob(filepath.Join(dir, "grammars", "go", "*", "*"))
		expect.NoError(t, err)
		return files
	}
	want := mustParse(t, NewParser(dir), "a.go", "package a\n").Root.String()
	expect.Equal(t, "entries after a small file", len(entries()), 0)
	expect.Equal(t, "the compiled grammar's tree", mustParse(t, NewParser(dir), "a.go", source).Root.String(), want)
	expect.Equal(t, "the cached grammar's tree", mustParse(t, NewParser(dir), "a.go", source).Root.String(), want)
	if len(entries()) != 1 {
		t.Fatalf("the cache holds %v", entries())
	}

	aFile := entries()[0]
	expect.Equal(t, "with no folder to write", mustParse(t, NewParser(aFile), "a.go", source).Root.String(), want)
	expect.NoError(t, os.Truncate(aFile, 1000))
	expect.Equal(t, "with a damaged entry", mustParse(t, NewParser(dir), "a.go", source).Root.String(), want)
	expect.Equal(t, "damaged entries left", len(entries()), 0)
}

// BenchmarkLoad measures what a process pays for its first file of a language.
func BenchmarkLoad(b *testing.B) {
	for _, s := range samples() {
		large := s.source + strings.Repeat("\n", interpretedBytes)
		warm := b.TempDir()
		for _, c := range []struct{ name, dir, source string }{
			{"small", "", s.source}, {"cold", "", large}, {"warm", warm, large},
		} {
			b.Run(string(LanguageOf(s.path))+"/"+c.name, func(b *testing.B) {
				if c.dir != "" {
					mustParse(b, NewParser(c.dir), s.path, c.source)
				}
				for b.Loop() {
					mustParse(b, NewParser(c.dir), s.path, c.source)
				}
			})
		}
	}
}

// BenchmarkParse measures ordinary code at two sizes, and files that are made to be costly.
func BenchmarkParse(b *testing.B) {
	code, err := os.ReadFile("node.go")
	expect.NoError(b, err)
	for _, c := range []struct {
		name, unit string
		size       int
	}{
		{"code/100KB", string(code), MaxBytes / 10},
		{"code/1MB", string(code), MaxBytes},
		{"nested", "(", MaxBytes},
		{"broken", "a b ", MaxBytes},
		{"unclosed", "/* ", MaxBytes},
	} {
		b.Run(c.name, func(b *testing.B) {
			p, source := NewParser(""), []byte(strings.Repeat(c.unit, c.size/len(c.unit)))
			mustParse(b, p, "a.go", string(code))
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				if _, err := p.parse(b.Context(), Go, source); err != nil && c.unit == string(code) {
					b.Fatal(err)
				}
			}
		})
	}
}
