// Package verify holds what a model says against a file's syntax tree: the code that it suggests, and its claims that a
// name is undefined or unused.
package verify

import (
	"context"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
	"sotto/review"
)

// A Verifier implements [review.Syntax].
type Verifier struct{ Parser *syntax.Parser }

// Breaks reports whether a replacement gives a file a syntax error or a wrong indentation that it did not have.
// Where the whole file cannot be parsed, it judges by as much of it as can.
func (v Verifier) Breaks(ctx context.Context, p review.Passage, replacement string) bool {
	edited := replace(p, replacement)
	if p.Whole && len(text(p)) <= syntax.MaxBytes && stopsParsing(p.Path, text(p), text(edited)) {
		return true
	}
	if broken, known := v.addsFault(ctx, p, edited); known {
		return broken
	}
	alone := review.Passage{Path: p.Path, Lines: p.Lines[p.First-1 : p.Last], First: 1, Last: p.Last - p.First + 1}
	broken, _ := v.addsFault(ctx, alone, replace(alone, replacement))
	return broken
}

// addsFault compares the faults of two texts. A part of a file tells nothing unless it parses by itself.
func (v Verifier) addsFault(ctx context.Context, before, after review.Passage) (adds, known bool) {
	old, err := v.Parser.Parse(ctx, before.Path, []byte(text(standalone(before))))
	if err != nil || !before.Whole && old.Root.HasError() {
		return false, false
	}
	now, err := v.Parser.Parse(ctx, after.Path, []byte(text(standalone(after))))
	if err != nil {
		return true, true
	}
	had := faults(old)
	for fault, count := range faults(now) {
		if count > had[fault] {
			return true, true
		}
	}
	return false, true
}

// Defines reports whether a definition of a name is in scope wherever the passage's lines use that name.
// If they do not use it, the same must hold for the whole file.
func (v Verifier) Defines(ctx context.Context, p review.Passage, name string) bool {
	n, ok := v.find(ctx, p, name)
	if !ok || slices.ContainsFunc(n.others, n.inPassage) {
		return false
	}
	uses := n.narrow(n.uses)
	return len(uses) > 0 && !slices.ContainsFunc(uses, func(use syntax.Node) bool { return n.resolve(use) == nil })
}

// Uses reports whether what the passage's lines define under a name is read anywhere.
// If they do not have the name, the same must hold for each of its definitions in the file.
func (v Verifier) Uses(ctx context.Context, p review.Passage, name string) bool {
	n, ok := v.find(ctx, p, name)
	if !ok {
		return false
	}
	read := map[syntax.Node]bool{}
	for _, use := range n.uses {
		if b := n.resolve(use); b != nil && isRead(use) && !b.isRecursion(use) {
			read[b.name] = true
		}
	}
	var defined []syntax.Node
	for _, b := range n.bindings {
		defined = append(defined, b.name)
	}
	// On a line that only uses the name, the claim is more likely about a value than about the name.
	if !slices.ContainsFunc(defined, n.inPassage) && slices.ContainsFunc(slices.Concat(n.uses, n.others), n.inPassage) {
		return false
	}
	defined = n.narrow(defined)
	return len(defined) > 0 && !slices.ContainsFunc(defined, func(name syntax.Node) bool { return !read[name] })
}

// standalone adds what a part of a file needs in order to parse by itself: PHP's opening tag, and closing braces.
func standalone(p review.Passage) review.Passage {
	if p.Whole {
		return p
	}
	source := text(p)
	if syntax.LanguageOf(p.Path) == syntax.PHP && !strings.Contains(source, "<?") {
		p.Lines, p.First, p.Last = slices.Concat([]string{"<?php"}, p.Lines), p.First+1, p.Last+1
	}
	if open := strings.Count(source, "{") - strings.Count(source, "}"); open > 0 {
		// After a comment, the braces do not start their line, and so have no indentation to be wrong.
		p.Lines = slices.Concat(p.Lines, []string{"/**/" + strings.Repeat("}", open)})
	}
	return p
}

// text ends with a line break, which some grammars need.
func text(p review.Passage) string {
	return strings.TrimSuffix(strings.Join(p.Lines, "\n"), "\n") + "\n"
}

func replace(p review.Passage, replacement string) review.Passage {
	p.Lines = slices.Concat(p.Lines[:p.First-1], []string{replacement}, p.Lines[p.Last:])
	return p
}
