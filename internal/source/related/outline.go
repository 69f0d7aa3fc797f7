package related

import (
	"regexp"
	"slices"
	"strings"

	"sotto/models"
)

// An Outline is what a hunk shows of itself, with no repository to look in.
type Outline struct {
	// Language is empty for one that has no patterns.
	Language string
	Test     bool
	// Defines holds the names whose definitions start on a changed line, and
	// Within those of other definitions that hold one.
	Defines, Within []string
	// Mentions holds the other names on the changed lines.
	Mentions []string
	// Only is set if the hunk changes nothing but white space, comments or imports.
	Only TrivialKind
}

// Offers returns the names by which other code can be seen to depend on the hunk.
func (o Outline) Offers() []string {
	return slices.Concat(o.Defines, slices.DeleteFunc(slices.Clone(o.Within), isCommonName))
}

// An Outliner outlines hunks. It is for one goroutine.
type Outliner struct{ languages languages }

// NewOutliner returns an Outliner for all the languages that the package knows.
func NewOutliner() Outliner { return Outliner{newLanguages()} }

var anyName = regexp.MustCompile(`[\pL_][\pL\w]*`)

// Outline outlines a hunk of a file.
func (r Outliner) Outline(path string, h models.Hunk) Outline {
	lang := r.languages.of(path)
	before, after := sideOf(h, lang, models.LineAdded), sideOf(h, lang, models.LineRemoved)
	o := Outline{Test: isTest(path), Only: trivialKind(before, after)}
	if lang == nil {
		return o
	}
	o.Language = lang.name
	o.add(after)
	o.add(before)
	o.Within = slices.DeleteFunc(o.Within, func(name string) bool { return slices.Contains(o.Defines, name) })
	slices.Sort(o.Mentions)
	o.Mentions = slices.DeleteFunc(slices.Compact(o.Mentions), func(name string) bool {
		return slices.Contains(o.Defines, name) || slices.Contains(o.Within, name)
	})
	return o
}

// A side is a hunk's old or new lines. It has no language if its file has no patterns.
type side struct {
	*source
	section string
	changed []bool
}

// sideOf returns a hunk's lines without those of one kind.
func sideOf(h models.Hunk, lang *language, without models.LineKind) side {
	s := side{source: &source{}, section: h.Section}
	for _, l := range h.Lines {
		if l.Kind != without {
			s.lines = append(s.lines, l.Text)
			s.changed = append(s.changed, isChanged(l))
		}
	}
	s.code = s.lines
	if lang != nil && len(s.lines) > 0 {
		s.source = newSource("", lang, strings.Join(s.lines, "\n"))
	}
	s.lang = lang
	return s
}

// add records the names that the changed lines of one side define, lie within and mention.
func (o *Outline) add(s side) {
	// Git strips the indentation from a hunk's section, so it is also tried as an indented member.
	around, open := s.lang.heading(s.section)
	if !open {
		around, open = s.lang.heading("\t" + s.section)
	}
	depth := 0
	for i, code := range s.code {
		if strings.TrimSpace(code) == "" {
			continue
		}
		h, startsDefinition := s.lang.heading(code)
		inside := open && indent(code) > depth
		// In a function, what looks like a constant or a member is a statement.
		startsDefinition = startsDefinition && (!inside || around.kind == class || around.kind == extension)
		if startsDefinition {
			around = h
			depth = indent(code)
		}
		open = startsDefinition || inside || open && strings.ContainsAny(strings.TrimSpace(code)[:1], "){\x01")
		if !s.changed[i] {
			continue
		}
		o.Mentions = append(o.Mentions, anyName.FindAllString(code[:min(len(code), maxCodeBytes)], -1)...)
		if startsDefinition {
			o.Defines = withName(o.Defines, h.name)
		} else if inside {
			o.Within = withName(o.Within, around.name)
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
