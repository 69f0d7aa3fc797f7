package related

import (
	"context"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
	"sotto/models"
)

// An Outline is what a hunk defines and mentions.
type Outline struct {
	// Language is empty for one that has no grammar.
	Language string
	Test     bool
	// Defines holds the names whose definitions have their name on a changed line, and
	// Within those of other definitions that hold one.
	Defines, Within []string
	// Mentions holds the other names on the changed lines.
	Mentions []string
	// Only is set if the hunk changes nothing but white space, comments or imports.
	Only TrivialKind
	// Section is the line that names the definition in which the hunk starts, or else the hunk's own Section.
	Section string
}

// Offers returns the names by which other code can be seen to depend on the hunk.
func (o Outline) Offers() []string {
	return slices.Concat(o.Defines, slices.DeleteFunc(slices.Clone(o.Within), isCommonName))
}

// An Outliner outlines the hunks of one file.
type Outliner struct {
	parser *syntax.Parser
	path   string
	// before and after are nil unless the whole file is known.
	before, after *side
}

// NewOutliner parses a file as it was and as it is. If files is nil, or does not have the file as the hunks show it,
// each hunk is parsed by itself.
func NewOutliner(ctx context.Context, parser *syntax.Parser, files Files, file models.File) Outliner {
	r := Outliner{parser: parser, path: file.Path}
	if files == nil || languageOf(file.Path) == nil {
		return r
	}
	content, err := files.ReadFile(ctx, file.Path)
	if err != nil {
		return r
	}
	lines := strings.Split(plainText(string(content)), "\n")
	for l := range models.Lines(file.Hunks) {
		isThere := l.Number >= 1 && l.Number <= len(lines) && lines[l.Number-1] == plainText(l.Text)
		if !isThere && l.Kind != models.LineRemoved {
			return r
		}
	}
	all := interleave(file, lines)
	before, after := newSide(all, models.LineAdded), newSide(all, models.LineRemoved)
	if before.parse(ctx, r, "", "") && after.parse(ctx, r, "", "") {
		r.before, r.after = before, after
	}
	return r
}

// Outline outlines one of the file's hunks, or a part of one.
func (r Outliner) Outline(ctx context.Context, h models.Hunk) Outline {
	before, after := r.before, r.after
	if before == nil {
		before, after = newSide(h.Lines, models.LineAdded), newSide(h.Lines, models.LineRemoved)
		before.parseFragment(ctx, r, h.Section)
		after.parseFragment(ctx, r, h.Section)
	}
	o := Outline{Test: isTest(r.path), Only: trivialKind(h, before, after), Section: h.Section}
	if lang := languageOf(r.path); lang != nil {
		o.Language = lang.name
	}
	o.add(h, after)
	o.add(h, before)
	o.Within = slices.DeleteFunc(o.Within, func(name string) bool { return slices.Contains(o.Defines, name) })
	slices.Sort(o.Mentions)
	o.Mentions = slices.DeleteFunc(slices.Compact(o.Mentions), func(name string) bool {
		return slices.Contains(o.Defines, name) || slices.Contains(o.Within, name)
	})
	if lines := after.linesOf(h); len(lines) > 0 && r.after != nil && lines[0].within != nil {
		o.Section = ""
		if heading := after.lines[lines[0].within.NameLine-1]; heading.Number < lines[0].Number {
			o.Section = excerpt([]string{heading.Text}, 1)
		}
	}
	return o
}

// add records the names that the changed lines of one side define, lie within and mention.
func (o *Outline) add(h models.Hunk, s *side) {
	for _, l := range s.linesOf(h) {
		if !isChanged(l.Line) || !slices.ContainsFunc(l.tokens, func(t syntax.Token) bool { return !t.Comment }) {
			continue
		}
		o.Mentions = append(o.Mentions, l.mentions...)
		for _, name := range l.defines {
			o.Defines = withName(o.Defines, name)
		}
		if l.within != nil && len(l.defines) == 0 {
			o.Within = withName(o.Within, l.within.Name)
		}
	}
}

func withName(names []string, name string) []string {
	const maxNames = 200
	if len(names) == maxNames || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
