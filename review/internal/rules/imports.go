package rules

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"sotto/models"
)

// maxHops is how deeply imports may nest. It is Claude Code's limit.
const maxHops = 5

var (
	// importMark matches an @ that starts a word, so not that of an email address, and the path after it.
	importMark = regexp.MustCompile(
		`(?:^|[\s(\[*_>"'“‘：，、。（])@((?:\\ |[^\s\x60"'()\[\]<>*|,;#“”‘’：，、。（）])+)(?:#[\w-]*)?`)
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	proseFile   = regexp.MustCompile(`(?i)(\.(md|mdc|mdx|markdown|txt|rst|adoc)|(^|/)\.?[^./]+)$`)
	// surelyPath matches what can only be meant as a file, unlike @alice, @org/team, @types/node or @/components.
	surelyPath = regexp.MustCompile(`(?i)^(\.\.?|~)/|\.(md|mdc|mdx|markdown|txt|rst|adoc|json|ya?ml|toml)$`)
)

// withImports returns a rule and then all that it imports, which hold under the same conditions.
// A document that has nothing but imports is left out.
func (r *Reader) withImports(ctx context.Context, first rule) (rules []*rule, err error) {
	seen := map[*document]bool{first.document: true}
	for hops, level := 0, []*document{first.document}; len(level) > 0; hops++ {
		var next []*document
		for _, doc := range level {
			imported, hasText, err := r.imports(ctx, doc)
			if err != nil {
				return nil, err
			}
			if hasText {
				rules = append(rules, &rule{doc, first.scope, first.topic, first.forReview})
			}
			for _, other := range imported {
				switch {
				case seen[other]:
				case hops == maxHops:
					r.warn("The rules in %s import %s, which was left out because imports may nest only %d deep.",
						doc.name, other.name, maxHops)
				default:
					seen[other], next = true, append(next, other)
				}
			}
		}
		level = next
	}
	return rules, nil
}

// imports returns the documents that one imports, and whether it has any other text.
func (r *Reader) imports(ctx context.Context, doc *document) (found []*document, hasText bool, err error) {
	if !strings.Contains(doc.text, "@") || !proseFile.MatchString(doc.name) {
		return nil, doc.text != "", nil
	}
	marks := importMark.FindAllSubmatch(withoutCode([]byte(doc.text)), -1)
	for _, m := range marks {
		other, err := r.follow(ctx, doc.name, strings.ReplaceAll(strings.TrimRight(string(m[1]), ".:!?_"), `\ `, " "))
		if err != nil {
			return nil, false, err
		}
		if other != nil {
			found = append(found, other)
		}
	}
	return found, len(found) < len(marks) || strings.Trim(importMark.ReplaceAllString(doc.text, ""), "-* \t\n") != "", nil
}

// follow returns the document that the file called from imports by a name, or nil if there is none.
func (r *Reader) follow(ctx context.Context, from, name string) (*document, error) {
	problem := "is outside the repository"
	// Cursor counts from the root, and so does a file at the root that from is a link to.
	for _, dir := range []string{path.Dir(from), "."} {
		full := path.Join(dir, name)
		if name == "" || name[0] == '/' || name[0] == '~' || !fs.ValidPath(full) {
			continue
		}
		doc, err := r.read(ctx, full)
		if errors.Is(err, models.ErrTooLarge) {
			r.warn("The rules in %s import %s, which is too large to read.", from, name)
			return nil, nil
		}
		if doc != nil || err != nil {
			return doc, err
		}
		problem = "is not a file of text on the target branch"
	}
	if surelyPath.MatchString(name) {
		r.warn("The rules in %s import %s, which %s.", from, name, problem)
	}
	return nil, nil
}

// withoutCode returns Markdown with spaces in place of its code spans, code blocks and comments.
func withoutCode(source []byte) []byte {
	prose := bytes.Clone(source)
	blank := func(s text.Segment) { copy(prose[s.Start:s.Stop], bytes.Repeat([]byte{' '}, s.Stop-s.Start)) }
	_ = ast.Walk(parse(source), func(n ast.Node, _ bool) (ast.WalkStatus, error) { // It never fails.
		if t, ok := n.(*ast.Text); ok && n.Parent().Kind() == ast.KindCodeSpan {
			blank(t.Segment)
		} else if isCode(n) {
			for i := range n.Lines().Len() {
				blank(n.Lines().At(i))
			}
		}
		return ast.WalkContinue, nil
	})
	return htmlComment.ReplaceAll(prose, []byte{' '})
}

func parse(source []byte) ast.Node { return goldmark.DefaultParser().Parse(text.NewReader(source)) }

func isCode(n ast.Node) bool {
	return n.Kind() == ast.KindFencedCodeBlock || n.Kind() == ast.KindCodeBlock
}
