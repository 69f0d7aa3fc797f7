// Package namespaces describes to package symbols the languages in which only top-level declarations are followed,
// by their full names: Kotlin and PHP. A member's key is its full name, with dots.
package namespaces

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/check/references/snapshot"
	"sotto/internal/check/references/symbols"
	"sotto/internal/git"
	"sotto/internal/source/syntax"
)

var (
	declaration = regexp.MustCompile(`\b(class|interface|trait|enum|object|typealias|fun|val|var|class_alias)\b`)
	buildFile   = regexp.MustCompile(`(^|/)(composer\.json|pom\.xml|[^/]*\.gradle(\.kts)?|[^/]*\.versions\.toml)$`)
)

// Languages returns the descriptions.
func Languages() []*symbols.Language {
	return []*symbols.Language{language("kt", readKotlin), language("php", readPHP)}
}

func language(extension string, read func(*symbols.File, syntax.Node)) *symbols.Language {
	return &symbols.Language{
		Extensions: []string{extension}, Read: read, ImportsByName: true,
		ModuleWords: func(name string) []string {
			return []string{strings.TrimSuffix(path.Base(name), path.Ext(name)), path.Base(path.Dir(name))}
		},
		Rules: func(r *symbols.Resolver) symbols.Rules { return rules{r, extension} },
	}
}

func declare(f *symbols.File, name syntax.Node) {
	if !name.IsZero() {
		f.Top.Add(f.Package+"."+name.Text(), f.Alias(name, nil))
	}
}

// rules know only the declarations in changed files, since no others can have gone.
type rules struct {
	*symbols.Resolver
	extension string
}

func (r rules) Import(_, full string) symbols.Answer {
	for _, f := range r.ChangedFiles() {
		if members := f.Top.Members[full]; len(members) > 0 {
			return symbols.Found(members[0])
		}
	}
	dot := strings.LastIndex(full, ".")
	p, space, name := r.Side.Pair(), full[:max(0, dot)], full[dot+1:]
	declaredElsewhere := slices.ContainsFunc(p.Mentions(name, []string{r.extension}), func(m git.Match) bool {
		return declares(m.Text, name) && r.mayBeIn(m.Path, space)
	})
	// The change may have put it in another language, or in a dependency.
	moved := p.Introduces(name, func(file, line string) bool {
		return path.Ext(file) != "."+r.extension && declaration.MatchString(line) || strings.Contains(line, "class_alias")
	}) || p.Edits(buildFile)
	if declaredElsewhere || moved {
		return symbols.Answer{}
	}
	return symbols.Absent()
}

// declares reports whether a line has a name after a keyword that declares, and before any parameters or type.
func declares(line, name string) bool {
	at := declaration.FindStringIndex(line)
	if at == nil {
		return false
	}
	head := line[at[1]:]
	for _, end := range []string{"(", "=", "{", " extends ", " implements "} {
		head, _, _ = strings.Cut(head, end)
	}
	if !strings.Contains(head, "<") {
		head, _, _ = strings.Cut(head, ":")
	}
	return snapshot.HasWord(head, name)
}

func (r rules) mayBeIn(file, space string) bool {
	f := r.File(file)
	return f == nil || f.Package == space || f.Package == "" && r.Side.Contains(file, "namespace")
}

func (rules) Child(*symbols.Symbol, string) symbols.Answer { return symbols.Answer{} }
func (rules) Global(*symbols.File, string) symbols.Answer  { return symbols.Answer{} }
