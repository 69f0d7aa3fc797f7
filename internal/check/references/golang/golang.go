// Package golang finds the references that a change breaks in Go code.
//
// It runs Go's own type checker on the packages that may be affected, before and after the change, and keeps the new
// errors that are certain. Packages from outside the repository are not at hand, so their types are unknown.
package golang

import (
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"sotto/internal/check/references/snapshot"
	"sotto/models"
)

func extensions() []string { return []string{"go"} }

// Breaks returns the uses in Go files that the change has broken.
func Breaks(p *snapshot.Pair) (breaks []snapshot.Break) {
	files := &parsed{positions: token.NewFileSet(), byPath: map[parseKey]*file{}}
	changes := compare(p, files)
	byFolder := map[string][]string{}
	for _, name := range users(p, changes) {
		byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], name)
	}
	before, after := newLoaders(p.Old, files), newLoaders(p.New, files)
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		found := after.problems(byFolder[folder])
		for _, problem := range withoutOld(p, found, before) {
			if b, ok := changes.explain(p, problem); ok {
				breaks = append(breaks, b)
			}
		}
	}
	return breaks
}

// users returns the changed files, and the others that name something whose declaration changed.
func users(p *snapshot.Pair, changes changes) (names []string) {
	for _, f := range p.Files {
		if f.Status != models.StatusDeleted {
			names = append(names, f.Path)
		}
	}
	var leads []snapshot.Lead
	for _, d := range changes.all {
		if d.exported() {
			leads = append(leads, snapshot.Lead{Name: d.word(), Path: d.Path, Owners: []string{d.owner, d.pkg}})
			continue
		}
		for _, base := range p.New.List(path.Dir(d.Path)) {
			if name := path.Join(path.Dir(d.Path), base); isBuilt(name) &&
				snapshot.HasWord(string(p.New.Read(name)), d.word()) {
				names = append(names, name)
			}
		}
	}
	names = append(names, p.Users(leads, extensions())...)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return !isBuilt(name) || snapshot.IsApart(name)
	})
}

// isBuilt reports whether the go command looks at a file.
func isBuilt(name string) bool {
	return path.Ext(name) == ".go" && !strings.Contains("/"+name, "/_") && !strings.HasPrefix(path.Base(name), ".")
}

// withoutOld drops the problems that their files had before the change.
func withoutOld(p *snapshot.Pair, problems []problem, before *loaders) []problem {
	old := map[string][]problem{}
	return slices.DeleteFunc(problems, func(now problem) bool {
		name := p.Before(now.at.Path)
		if _, done := old[name]; !done && name != "" {
			old[name] = before.problems([]string{name})
		}
		return slices.ContainsFunc(old[name], func(was problem) bool {
			return was.name == now.name && was.misfit == now.misfit && was.owner == now.owner
		})
	})
}
