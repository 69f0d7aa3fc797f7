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
	// Only is set if nothing else changes.
	Only Trifle
}

// Offers returns the names by which other code can be seen to depend on the hunk.
func (o Outline) Offers() []string {
	return slices.Concat(o.Defines, slices.DeleteFunc(slices.Clone(o.Within), isStock))
}

// An Outliner outlines hunks. It is for one goroutine.
type Outliner struct{ index *Index }

// NewOutliner returns one.
func NewOutliner() Outliner { return Outliner{&Index{languages: languages()}} }

var anyName = regexp.MustCompile(`[\pL_][\pL\w]*`)

// Outline outlines a hunk of a file.
func (r Outliner) Outline(path string, h models.Hunk) Outline {
	o, lang := Outline{Test: isTest(path)}, r.index.languageOf(path)
	before, after := sideOf(h, lang, models.LineAdded), sideOf(h, lang, models.LineRemoved)
	if o.Only = trifle(before, after); lang == nil {
		return o
	}
	o.Language = lang.name
	o.add(after)
	o.add(before)
	o.Within = slices.DeleteFunc(o.Within, func(name string) bool { return slices.Contains(o.Defines, name) })
	own := slices.Concat(o.Defines, o.Within)
	slices.Sort(o.Mentions)
	o.Mentions = slices.DeleteFunc(slices.Compact(o.Mentions), func(name string) bool {
		return slices.Contains(own, name)
	})
	return o
}

// A side is a hunk's old or new lines. It has no language if its file has no patterns.
type side struct {
	*source
	section string
	changed []bool
}

func sideOf(h models.Hunk, lang *language, without models.LineKind) side {
	s := side{source: &source{}, section: h.Section}
	for _, l := range h.Lines {
		if l.Kind != without {
			s.lines, s.changed = append(s.lines, l.Text), append(s.changed, l.Kind != models.LineContext)
		}
	}
	if s.code = s.lines; lang != nil && len(s.lines) > 0 {
		s.source = newSource("", lang, strings.Join(s.lines, "\n"))
	}
	s.lang = lang
	return s
}

func (o *Outline) add(s side) {
	// Git trims the section, so it is tried as a member too.
	around, open := s.lang.heading(s.section)
	if !open {
		around, open = s.lang.heading("\t" + s.section)
	}
	depth := 0
	for i, code := range s.code {
		if strings.TrimSpace(code) == "" {
			continue
		}
		h, heads := s.lang.heading(code)
		inside := open && indent(code) > depth
		// In a function, what looks like a constant or a member is a statement.
		if heads = heads && (!inside || around.kind == class || around.kind == extension); heads {
			around, depth = h, indent(code)
		}
		open = heads || inside || open && strings.ContainsAny(strings.TrimSpace(code)[:1], "){\x01")
		if !s.changed[i] {
			continue
		}
		o.Mentions = append(o.Mentions, anyName.FindAllString(code[:min(len(code), maxCodeBytes)], -1)...)
		if heads {
			o.Defines = withName(o.Defines, h.name)
		} else if inside {
			o.Within = withName(o.Within, around.name)
		}
	}
}

func withName(names []string, name string) []string {
	const mostNames = 200
	if len(names) == mostNames || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
