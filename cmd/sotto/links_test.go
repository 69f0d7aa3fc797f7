package main

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

func TestLinksInTheDocsResolve(t *testing.T) {
	module := os.DirFS("../..")
	pages, err := doublestar.Glob(module, "docs/**/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	for _, page := range append(pages, "README.md") {
		for _, link := range brokenLinks(t, module, page) {
			t.Errorf("%s: %s leads nowhere", page, link)
		}
	}
}

func TestABrokenLinkIsFound(t *testing.T) {
	tree := fstest.MapFS{
		"docs/a.md": {Data: []byte("# Top\n[a](#top) [b](../b.md#post-review-1) [c](https://example.com/x) `[d](code)` " +
			"![e](e.png) [f](../b.md#top) [g](#no)")},
		"b.md": {Data: []byte("## POST /review\n## POST `/review`\n```\n# Top\n```\n")},
	}
	if got := brokenLinks(t, tree, "docs/a.md"); !slices.Equal(got, []string{"e.png", "../b.md#top", "#no"}) {
		t.Errorf("got %q", got)
	}
}

func brokenLinks(t *testing.T, tree fs.FS, page string) []string {
	links, _ := readPage(t, tree, page)
	return slices.DeleteFunc(links, func(link string) bool {
		u, err := url.Parse(link)
		if err != nil || u.IsAbs() {
			return err == nil
		}
		target := page
		if u.Path != "" {
			target = path.Join(path.Dir(page), u.Path)
		}
		if _, err := fs.Stat(tree, target); err != nil || u.Fragment == "" {
			return err == nil
		}
		_, anchors := readPage(t, tree, target)
		return slices.Contains(anchors, u.Fragment)
	})
}

// readPage returns a page's links, and the anchors that GitHub gives its headings.
func readPage(t *testing.T, tree fs.FS, page string) (links, anchors []string) {
	source, err := fs.ReadFile(tree, page)
	if err != nil {
		t.Fatal(err)
	}
	punctuation, seen := regexp.MustCompile(`[^\pL\pN _-]`), map[string]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			links = append(links, string(n.Destination))
		case *ast.Image:
			links = append(links, string(n.Destination))
		case *ast.Heading:
			anchor := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(string(n.Lines().Value(source))), ""), " ",
				"-")
			if seen[anchor]++; seen[anchor] > 1 {
				anchor = fmt.Sprint(anchor, "-", seen[anchor]-1)
			}
			anchors = append(anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return links, anchors
}
