package related

import (
	"context"
	"regexp"
	"slices"

	"sotto/internal/git"
	"sotto/internal/source/syntax"
	"sotto/models"
)

// usesOf returns the nearest uses of a name with the lines around them. D is its definition, or the zero one.
func (l lookup) usesOf(ctx context.Context, name string, d definition, requests int) ([]models.Snippet, error) {
	o := l.found[query{name: name}]
	matches := slices.DeleteFunc(slices.Concat(o.uses, o.added), func(m git.Match) bool {
		isInView := m.Path == l.from.path && (max(m.Line-l.line, l.line-m.Line) <= ownerLines || l.shows(m.Path, m.Line))
		isElsewhere := d.in == nil && m.Path != l.from.path && isCommonName(name)
		return isInView || isElsewhere || isComment(m.Text) || changelogName.MatchString(m.Path)
	})
	matches = codeFirst(nearestFirst(matches, l.from.path))
	var found []models.Snippet
	for last := (git.Match{}); len(matches) > 0 && len(found) < maxLookedUpUses; matches = matches[1:] {
		m := matches[0]
		if m.Path == last.Path && max(m.Line-last.Line, last.Line-m.Line) <= ownerLines || !l.mayShow(m.Path) {
			continue
		}
		more, err := l.readEach(ctx, matches[:1], l.share(requests), func(in *source) {
			if s, ok := useAt(in, m.Line, name, d); ok {
				found, last = append(found, s), m
			}
		})
		if more || err != nil {
			return found, err
		}
	}
	return found, nil
}

// useAt returns the lines around a name, unless it has a definition that this line does not refer to.
func useAt(in *source, line int, name string, d definition) (models.Snippet, bool) {
	lines, reason := numbersOf(syntax.Lines{First: line - 2, Last: line + ownerLines}, maxCallLines), "has "+name
	at := indexWord(in.line(line), name)
	if at < 0 { // It is masked, and a guess at a secret must not be confirmed.
		return models.Snippet{}, false
	}
	if in.lang == nil && definingWord.MatchString(in.line(line)[:at]) {
		return models.Snippet{Path: in.path, Text: blockAt(in, line), Reason: "defines " + name}, true
	}
	if d.in != nil && in.lang != nil {
		i := slices.IndexFunc(in.References, func(r syntax.Reference) bool {
			return r.First == line && r.Name == name && !r.Import
		})
		if i < 0 || in.lang != d.in.lang {
			return models.Snippet{}, false
		}
		u := use{in.References[i], in}
		if u.linkTo(d) < min(requiredLink(d, 0, false), linkLikely) {
			return models.Snippet{}, false
		}
		lines, reason = append(lines, u.site().lines(true)...), u.describe()
	}
	return models.Snippet{Path: in.path, Text: in.pick(lines, 2*maxCallLines), Reason: reason}, true
}

// definingWord matches the text before the name of a definition, in any language.
var definingWord = regexp.MustCompile(
	`(?i)\b(?:defp?|fn|func?|function|get|sub|class|struct|table|view|message|model) +$`,
)

// blockAt returns a line with those that are indented under it.
func blockAt(in *source, line int) string {
	last := line + 1
	for last < len(in.lines) && (in.line(last) == "" || indent(in.line(last)) > indent(in.line(line))) {
		last++
	}
	return excerpt(in.textOf(syntax.Lines{First: line, Last: last}), maxLookupLines)
}
