package main

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/models"
)

// maxFiles is the size of the largest commit that is searched for a refactoring.
const maxFiles = 60

// These patterns read the text of a diff. They share nothing with the check that is measured.
var (
	sourceFile  = regexp.MustCompile(`\.(py|go|[jt]sx?|java|rs)$`)
	comment     = regexp.MustCompile(`^\s*(//|#|/?\*)`)
	importLine  = regexp.MustCompile(`\b(import|from|require|use|mod)\b|^\s*(\w+ )?"[\w./-]+"$`)
	declaration = regexp.MustCompile(`^\s*(?:[\w()]+ )*?(?:def|class|func(?: \([^)]*\))?|function|fn|struct|enum|trait|` +
		`interface|type|export const) (\w+)|^\s*(?:public|protected|static)[\w<>\[\]?,.@ ]* (\w+)\(`)
	innerBrackets = regexp.MustCompile(`\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>`)
)

// A refactoring is a change to a declaration, together with the change to one file that uses it.
type refactoring struct {
	kind, name     string
	declarer, user models.File
}

// findRefactoring returns a commit's first refactoring, by the order of its files and lines, or a zero one.
func (c *clone) findRefactoring(ctx context.Context, commit string) (refactoring, error) {
	patch, err := c.git(ctx, "diff-tree", "-r", "--patch", "--find-renames", "--unified=0", commit+"^", commit)
	if err != nil || patch == "" {
		return refactoring{}, err
	}
	change, err := chunker.Parse(strings.NewReader(patch + "\n"))
	if err != nil || len(change.Files) > maxFiles {
		return refactoring{}, err
	}
	files := slices.DeleteFunc(change.Files, func(f models.File) bool { return !sourceFile.MatchString(f.Path) })
	for _, f := range files {
		for _, r := range c.candidates(ctx, commit, f, files) {
			if r.declarer = f; r.user.Path != "" {
				return r, nil
			}
		}
	}
	return refactoring{}, nil
}

func (c *clone) candidates(
	ctx context.Context,
	commit string,
	f models.File,
	files []models.File,
) (found []refactoring) {
	user := func(suits func(other models.File) bool) models.File {
		for _, other := range files {
			if other.Path != f.Path && other.Status == models.StatusModified && suits(other) {
				return other
			}
		}
		return models.File{}
	}
	if name := moduleName(f.OldPath); f.Status == models.StatusRenamed && name != moduleName(f.Path) {
		found = append(found, refactoring{kind: "renamed module", name: name, user: user(func(other models.File) bool {
			return slices.ContainsFunc(linesWith(other, models.LineRemoved, name, ""), importLine.MatchString) &&
				len(linesWith(other, models.LineAdded, moduleName(f.Path), "")) > 0
		})})
	}
	added := declared(f, models.LineAdded)
	for _, name := range declared(f, models.LineRemoved) {
		// A name is renamed if its file declares a new one, and no code that is left has the old one.
		r := refactoring{kind: "renamed", name: name, user: user(func(other models.File) bool {
			return len(linesWith(other, models.LineRemoved, name, "")) > 0
		})}
		switch {
		case r.user.Path == "":
		case !slices.Contains(added, name):
			if len(added) > 0 && !c.hasWord(ctx, commit, name, path.Ext(f.Path)) {
				found = append(found, r)
			}
		case c.hasNewSignature(ctx, commit, f, name):
			r.kind, r.user = "new signature of", user(func(other models.File) bool {
				return len(linesWith(other, models.LineRemoved, name, `\(`)) > 0 &&
					len(linesWith(other, models.LineAdded, name, `\(`)) > 0 &&
					!slices.Contains(declared(other, models.LineRemoved), name)
			})
			found = append(found, r)
		}
	}
	return found
}

// moduleName returns the word by which a file is imported.
func moduleName(name string) string {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	if path.Ext(name) == ".go" || slices.Contains([]string{"index", "mod", "__init__"}, stem) {
		return path.Base(path.Dir(name))
	}
	return stem
}

func declared(f models.File, kind models.LineKind) (names []string) {
	for line := range models.Lines(f.Hunks) {
		if line.Kind != kind {
			continue
		}
		if match := declaration.FindStringSubmatch(line.Text); match != nil {
			names = append(names, match[1]+match[2])
		}
	}
	return names
}

// linesWith returns the lines of code that have a word, followed by a pattern.
func linesWith(f models.File, kind models.LineKind, word, after string) (lines []string) {
	pattern := regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b` + after)
	for line := range models.Lines(f.Hunks) {
		if line.Kind == kind && strings.Contains(line.Text, word) && pattern.MatchString(line.Text) &&
			!comment.MatchString(line.Text) {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

func (c *clone) hasWord(ctx context.Context, commit, word, extension string) bool {
	_, err := c.git(ctx, "grep", "--quiet", "--word-regexp", "--fixed-strings", word, commit, "--", "*"+extension)
	return err == nil
}

// hasNewSignature reports whether a function with no overloads needs another number of arguments than it did.
func (c *clone) hasNewSignature(ctx context.Context, commit string, f models.File, name string) bool {
	// A file that is missing declares nothing.
	before, _ := c.git(ctx, "show", commit+"^:"+f.Path)
	after, _ := c.git(ctx, "show", commit+":"+f.Path)
	was, is := parameterCounts(before, name), parameterCounts(after, name)
	return len(was) == 1 && len(is) == 1 && was[0] != is[0]
}

// parameterCounts returns, for each declaration of a function, how many of its parameters have no default.
func parameterCounts(text, name string) (counts []int) {
	for line := range strings.Lines(text) {
		rest := text
		if text = text[len(line):]; !strings.Contains(line, name) {
			continue
		}
		match := declaration.FindStringSubmatch(line)
		if match == nil || match[1]+match[2] != name || !strings.Contains(line[len(match[0])-1:], "(") {
			continue
		}
		_, list, _ := strings.Cut(rest[len(match[0])-1:], "(")
		list = strings.NewReplacer("=>", "", "->", "").Replace(list[:min(len(list), 2000)])
		for range 5 {
			list = innerBrackets.ReplaceAllString(list, "")
		}
		list, _, _ = strings.Cut(list, ")")
		required := slices.DeleteFunc(strings.Split(list, ","), func(p string) bool {
			p = strings.TrimSpace(p)
			return p == "" || p[0] == '*' || strings.ContainsAny(p, "=?") || strings.Contains(p, "...")
		})
		counts = append(counts, len(required))
	}
	return counts
}
