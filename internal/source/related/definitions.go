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

type callSite struct {
	name string
	use
}

// definitions returns the definitions of what part's added lines call.
func (x *Index) definitions(ctx context.Context, part models.File, lang *language) ([]models.Snippet, error) {
	in, err := x.read(ctx, part.Path, lang)
	if err != nil {
		return nil, err
	}
	calls := in.calls(part)
	names := namesOf(calls)
	if len(x.unsearched(lang, names)) > 0 {
		// One search serves the file's other chunks too.
		if err := x.search(ctx, lang, append(names, namesOf(in.calls(x.wholeFile(part)))...)); err != nil {
			return nil, err
		}
	}
	shown := linesIn(part)
	var snippets []models.Snippet
	for _, c := range calls {
		defined, uses, more, err := x.resolve(ctx, query{lang, c.name}, part.Path)
		if err != nil {
			return nil, err
		}
		d, ok := c.target(defined, len(uses), more)
		inChunk := ok && d.in.path == part.Path &&
			(shown[lineID{models.LineContext, d.first + 1}] || shown[lineID{models.LineAdded, d.first + 1}])
		if !ok || inChunk {
			continue
		}
		snippets = append(snippets, models.Snippet{Path: d.in.path, Text: d.text()})
		if len(snippets) == maxDefinitions {
			break
		}
	}
	return snippets, nil
}

// calls returns the first call of each name in part's added lines. Those that
// its removed lines did not make come first.
func (s *source) calls(part models.File) []callSite {
	removed := textOf(part, models.LineRemoved)
	var fresh, kept []callSite
	seen := map[string]bool{}
	for _, number := range part.Added() {
		if number > len(s.code) || len(s.code[number-1]) > maxCodeBytes || len(fresh) >= maxCalledNames {
			continue
		}
		for _, name := range call.FindAllString(s.code[number-1], -1) {
			name = strings.TrimSuffix(name, "(")
			if seen[name] || isCommonName(name) || isKeyword(name) || s.definesAt(number-1, name) {
				continue
			}
			seen[name] = true
			if u, ok := s.useAt(number-1, name); ok && anyLineHas(removed, name) {
				kept = append(kept, callSite{name, u})
			} else if ok {
				fresh = append(fresh, callSite{name, u})
			}
		}
	}
	calls := slices.Concat(fresh, kept)
	return calls[:min(len(calls), maxCalledNames)]
}

func (s *source) definesAt(line int, name string) bool {
	if !s.lang.mayDefine(s.lines[line], name) {
		return false
	}
	_, ok := s.definitionAt(line)
	return ok
}

func namesOf(calls []callSite) []string {
	var names []string
	for _, c := range calls {
		names = append(names, c.name)
	}
	return names
}

// target returns the definition that a call refers to, if the call is linked to one more strongly than to any
// other. Uses and more are as resolve returns them.
func (c callSite) target(defined []definition, uses int, more bool) (definition, bool) {
	var closest []definition
	strength := linkImpossible
	namesakes := more
	for _, d := range defined {
		namesakes = namesakes || !d.isOverloadOf(defined[0])
		switch l := c.linkTo(d); {
		case isTest(d.in.path) && !isTest(c.in.path):
		case l > strength:
			strength = l
			closest = []definition{d}
		case l == strength:
			closest = append(closest, d)
		}
	}
	if len(closest) == 0 || strength < requiredLink(closest[0], uses, namesakes) ||
		slices.ContainsFunc(closest, func(d definition) bool { return !d.isOverloadOf(closest[0]) }) {
		return definition{}, false
	}
	i := slices.IndexFunc(closest, func(d definition) bool { return d.kind == function && d.takes(c.arguments) })
	return closest[max(i, 0)].constructor(), true
}

// isOverloadOf also counts a C function and its prototype as overloads.
func (d definition) isOverloadOf(other definition) bool {
	return d.owner == other.owner && d.in.sameUnit(other.in)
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
