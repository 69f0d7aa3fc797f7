package related

import (
	"context"
	"path"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
	"sotto/models"
)

// A side is the old or the new lines of a file or a hunk.
type side struct {
	lines []sideLine
	// indices holds where each line is in lines. Equal lines that were removed together share an entry.
	indices map[models.Line][]int
	text    string
	// lang is nil unless the lines were parsed.
	lang *language
	// unclosed holds the brackets that would close those left open.
	unclosed string
}

type sideLine struct {
	models.Line
	tokens            []syntax.Token
	defines, mentions []string
	// within is the innermost definition around the line that is not local to a function.
	within *syntax.Definition
}

// newSide returns a diff's lines without those of one kind.
func newSide(all []models.Line, without models.LineKind) *side {
	text, at := sideOf(all, without)
	s := &side{text: text, indices: map[models.Line][]int{}}
	for n, i := range at {
		s.lines = append(s.lines, sideLine{Line: all[i]})
		s.indices[all[i]] = append(s.indices[all[i]], n)
	}
	return s
}

// linesOf returns the lines that a hunk has on this side.
func (s *side) linesOf(h models.Hunk) (lines []sideLine) {
	seen := map[models.Line]int{}
	for _, l := range h.Lines {
		if indices := s.indices[l]; seen[l] < len(indices) {
			lines = append(lines, s.lines[indices[seen[l]]])
			seen[l]++
		}
	}
	return lines
}

// parseFragment parses lines from the middle of a file, below the line that names their section.
func (s *side) parseFragment(ctx context.Context, r Outliner, section string) {
	above := section + "\n"
	if path.Ext(r.path) == ".php" && !strings.Contains(s.text, "<?") {
		above = "<?php " + above
	}
	if !isComponent(r.path) && s.parse(ctx, r, above, "") && s.unclosed != "" {
		s.parse(ctx, r, above, "\n"+s.unclosed)
	}
}

// parse reports whether it could parse the lines, with some text above and below them.
func (s *side) parse(ctx context.Context, r Outliner, above, below string) bool {
	tree, err := parse(ctx, r.parser, r.path, above+s.text+below+"\n")
	if err != nil || languageOf(r.path) == nil {
		return false
	}
	s.lang = languageOf(r.path)
	for i, l := range s.lines {
		s.lines[i] = sideLine{Line: l.Line}
	}
	offset, outside := strings.Count(above, "\n")+1, &sideLine{}
	line := func(number int) *sideLine {
		if i := number - offset; i >= 0 && i < len(s.lines) {
			return &s.lines[i]
		}
		return outside
	}
	tokens, symbols := tree.Tokens(), tree.Symbols()
	for _, t := range tokens {
		line(t.Line).tokens = append(line(t.Line).tokens, t)
	}
	for _, ref := range symbols.References {
		line(ref.First).mentions = append(line(ref.First).mentions, ref.Name)
	}
	for _, d := range symbols.Definitions {
		if d.IsLocal() {
			continue
		}
		line(d.NameLine).defines = append(line(d.NameLine).defines, d.Name)
		for number := d.First; number <= d.Last; number++ {
			line(number).within = &d
		}
	}
	s.unclosed = closingBrackets(tokens)
	return true
}

func closingBrackets(tokens []syntax.Token) string {
	var closing []byte
	for _, t := range tokens {
		if i := slices.Index([]string{"(", "[", "{"}, t.Text); i >= 0 {
			closing = append(closing, ")]}"[i])
		} else if last := len(closing) - 1; last >= 0 && t.Text == string(closing[last]) {
			closing = closing[:last]
		}
	}
	slices.Reverse(closing)
	return string(closing)
}
