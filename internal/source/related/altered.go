package related

import (
	"context"
	"slices"
	"strings"

	"sotto/models"
)

// A lineID identifies a line of a file's diff.
type lineID struct {
	kind   models.LineKind
	number int
}

// An alteration is a definition as it was before the change altered or removed it.
type alteration struct {
	definition
	// changed holds the changed lines of its signature.
	changed []lineID
}

// mayAlter reports, from its hunks alone, whether file may change a signature.
func mayAlter(file models.File, lang *language) bool {
	return slices.ContainsFunc(file.Hunks, func(h models.Hunk) bool {
		code := make([]string, len(h.Lines))
		for i, l := range h.Lines {
			code[i] = strings.TrimRight(lang.mask(strings.TrimPrefix(l.Text, "\ufeff")), " \t\r")
		}
		return touchesSignature(h.Lines, code, lang) || startsInList(h.Lines, code)
	})
}

// touchesSignature reports whether a changed line starts a definition, or lies in the parameters of one.
func touchesSignature(lines []models.Line, code []string, lang *language) bool {
	depth := 0
	for i, l := range lines {
		brackets := strings.Count(code[i], "(") - strings.Count(code[i], ")")
		starts := false
		if l.Kind == models.LineRemoved || l.Kind == models.LineContext && brackets > 0 {
			_, starts = lang.isolatedHeading(code[i])
		}
		if starts || depth > 0 {
			if isChanged(l) {
				return true
			}
			depth += brackets
		}
	}
	return false
}

// startsInList reports whether only the items of a list come before a hunk's
// first change. They may be parameters of a function that starts further up.
func startsInList(lines []models.Line, code []string) bool {
	items := 0
	for i, l := range lines {
		switch {
		case strings.HasSuffix(code[i], ","):
			items++
		case l.Kind == models.LineContext && code[i] != "":
			// The last item needs no comma, and the line after it may hold the result type.
			return items > 0 && i+1 < len(lines) && strings.HasPrefix(strings.TrimSpace(code[i+1]), ")") &&
				isChanged(lines[i+1])
		}
		if isChanged(l) {
			return items > 0
		}
	}
	return false
}

// alterations returns the definitions whose signature the change to file alters
// or removes.
func (x *Index) alterations(ctx context.Context, file models.File, lang *language) ([]alteration, error) {
	if found, ok := x.altered[file.Path]; ok {
		return found, nil
	}
	after, err := x.read(ctx, file.Path, lang)
	if err != nil || after.tooLarge {
		return nil, err
	}
	all := interleave(file, after.lines)
	var text []string
	var at []int // The index in all of each old line.
	for i, l := range all {
		if l.Kind != models.LineAdded {
			text = append(text, l.Text)
			at = append(at, i)
		}
	}
	before := newSource(file.Path, lang, strings.Join(text, "\n"))
	var found []alteration
	for line, i := range at {
		if !slices.ContainsFunc(all[i:min(len(all), i+maxSignatureLines)], isChanged) {
			continue
		}
		if d, ok := before.definitionAt(line); ok {
			if changed := changedIn(all[i : at[d.last]+1]); len(changed) > 0 && !after.defines(d) {
				found = append(found, alteration{d, changed})
			}
		}
	}
	x.altered[file.Path] = found
	return found, nil
}

// interleave returns the whole of a file as one hunk, given its new lines.
func interleave(file models.File, lines []string) []models.Line {
	var all []models.Line
	next := 1
	fillTo := func(number int) {
		for ; next < number && next <= len(lines); next++ {
			all = append(all, models.Line{Kind: models.LineContext, Number: next, Text: lines[next-1]})
		}
	}
	for l := range models.Lines(file.Hunks) {
		fillTo(l.Number)
		all = append(all, l)
		if l.Kind != models.LineRemoved {
			next = l.Number + 1
		}
	}
	fillTo(len(lines) + 1)
	return all
}

func isChanged(l models.Line) bool { return l.Kind != models.LineContext }

func changedIn(lines []models.Line) (changed []lineID) {
	for _, l := range lines {
		if isChanged(l) {
			changed = append(changed, lineID{l.Kind, l.Number})
		}
	}
	return changed
}

// defines reports whether s has a definition that callers cannot tell from d.
func (s *source) defines(d definition) bool {
	written := wordBefore(d.in.code[d.first], d.end)
	for i, code := range s.code {
		if indexWord(code, written) < 0 {
			continue
		}
		other, ok := s.definitionAt(i)
		if ok && other.name == d.name && other.owner == d.owner && other.signature == d.signature {
			return true
		}
	}
	return false
}
