package related

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sotto/models"
)

const (
	maxDefinitions = 3
	maxCalledNames = 12
	maxDocLines    = 3
	maxBodyLines   = 12
)

var call = regexp.MustCompile(`[\pL_][\pL\w]*\(`)

type called struct {
	name string
	use
}

// definitions returns those of what part's added lines call.
func (x *Index) definitions(ctx context.Context, part models.File, lang *language) ([]models.Snippet, error) {
	in, err := x.read(ctx, part.Path, lang)
	if err != nil {
		return nil, err
	}
	calls := in.calls(part)
	names := namesOf(calls)
	if len(x.unsearched(lang, names)) > 0 {
		// One search serves the file's other chunks too.
		if err := x.search(ctx, lang, append(names, namesOf(in.calls(x.whole(part)))...)); err != nil {
			return nil, err
		}
	}
	shown := placesIn(part)
	var snippets []models.Snippet
	for _, c := range calls {
		defined, uses, more, err := x.resolve(ctx, query{lang, c.name}, part.Path)
		if err != nil {
			return nil, err
		}
		d, ok := c.meaning(defined, len(uses), more)
		if !ok || d.in.path == part.Path && (shown[place{models.LineContext, d.first + 1}] ||
			shown[place{models.LineAdded, d.first + 1}]) {
			continue
		}
		if snippets = append(snippets, models.Snippet{Path: d.in.path, Text: d.text()}); len(snippets) == maxDefinitions {
			break
		}
	}
	return snippets, nil
}

// calls returns the first call of each name in part's added lines. Those that
// its removed lines did not make come first.
func (s *source) calls(part models.File) []called {
	var removed []string
	for _, h := range part.Hunks {
		for _, l := range h.Lines {
			if l.Kind == models.LineRemoved {
				removed = append(removed, l.Text)
			}
		}
	}
	var fresh, kept []called
	seen := map[string]bool{}
	for _, number := range part.Added() {
		if number > len(s.code) || len(s.code[number-1]) > maxCodeBytes || len(fresh) >= maxCalledNames {
			continue
		}
		for _, name := range call.FindAllString(s.code[number-1], -1) {
			name = strings.TrimSuffix(name, "(")
			if seen[name] || isStock(name) || isStatement(name) || s.lang.mayDefine(s.lines[number-1], name) &&
				s.isDefinition(number-1) {
				continue
			}
			seen[name] = true
			if u, ok := s.useAt(number-1, name); ok && together(removed, name, name) {
				kept = append(kept, called{name, u})
			} else if ok {
				fresh = append(fresh, called{name, u})
			}
		}
	}
	calls := slices.Concat(fresh, kept)
	return calls[:min(len(calls), maxCalledNames)]
}

func (s *source) isDefinition(line int) bool {
	_, ok := s.definitionAt(line)
	return ok
}

func namesOf(calls []called) []string {
	var names []string
	for _, c := range calls {
		names = append(names, c.name)
	}
	return names
}

// meaning returns the definition that a call is tied to more than to any other.
func (c called) meaning(defined []definition, uses int, more bool) (definition, bool) {
	var closest []definition
	tie, rivals := impossible, more
	for _, d := range defined {
		rivals = rivals || !d.isOverloadOf(defined[0])
		switch l := c.linkTo(d); {
		case isTest(d.in.path) && !isTest(c.in.path):
		case l > tie:
			closest, tie = []definition{d}, l
		case l == tie:
			closest = append(closest, d)
		}
	}
	if len(closest) == 0 || tie < needed(closest[0], uses, rivals) ||
		slices.ContainsFunc(closest, func(d definition) bool { return !d.isOverloadOf(closest[0]) }) {
		return definition{}, false
	}
	i := slices.IndexFunc(closest, func(d definition) bool { return d.kind == function && d.takes(c.arguments) })
	return closest[max(i, 0)].constructor(), true
}

// isOverloadOf is true, too, of a C function and its prototype.
func (d definition) isOverloadOf(other definition) bool {
	return d.owner == other.owner && (d.in.path == other.in.path || d.in.lang.name == "c" &&
		stemOf(d.in.path) == stemOf(other.in.path))
}

// constructor returns a class's first constructor, or else d itself.
func (d definition) constructor() definition {
	if d.kind != class {
		return d
	}
	for line, end := d.last+1, d.endOfBody(); line < end; line++ {
		if inner, ok := d.in.definitionAt(line); ok && inner.name == d.name {
			return inner
		}
	}
	return d
}

// endOfBody returns the index of the line after the definition.
func (d definition) endOfBody() int {
	depth := indent(d.in.code[d.first])
	for line := d.last + 1; line < len(d.in.code); line++ {
		code := d.in.code[line]
		switch rest := strings.TrimSpace(code); {
		case rest == "", indent(code) > depth, rest == "{", rest[0] == inString:
		case rest[0] == '}', rest == "end":
			return line + 1
		default:
			return line
		}
	}
	return len(d.in.code)
}

// text returns the start of d's comment, its signature and the start of its body.
func (d definition) text() string {
	s := d.in
	top := d.first
	for top > 0 && strings.HasPrefix(strings.TrimSpace(s.code[top-1]), "@") {
		top--
	}
	doc := top
	for doc > 0 && strings.TrimSpace(s.code[doc-1]) == "" && strings.TrimSpace(s.lines[doc-1]) != "" {
		doc--
	}
	comment := slices.DeleteFunc(slices.Clone(s.lines[doc:top]), func(line string) bool {
		return strings.Trim(line, " \t/*#-=") == ""
	})
	comment = comment[:min(len(comment), maxDocLines)]
	end := d.endOfBody()
	for end > d.last+1 && strings.TrimSpace(s.code[end-1]) == "" {
		end-- // The comment of whatever comes next.
	}
	return excerpt(slices.Concat(comment, s.lines[top:end]), len(comment)+d.last-top+1+maxBodyLines)
}
