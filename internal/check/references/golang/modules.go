package golang

import (
	"go/ast"
	"path"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"sotto/internal/check/references/snapshot"
)

// modules finds the folders of imported packages, from a side's go.mod and go.work files.
type modules struct {
	side *snapshot.Side
	// folders holds, for each go.mod, the folder of each module that it names. One that is downloaded has "".
	folders map[string]map[string]string
}

// folderOf returns the folder in which code of another folder finds an import, and false if that is not in the
// repository. The folder need not exist.
func (m *modules) folderOf(from, importPath string) (string, bool) {
	folders := m.visibleFrom(m.side.Nearest(path.Join(from, "file"), "go.mod"))
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if root, ok := folders[module]; ok {
			folder := path.Join(root, strings.TrimPrefix(importPath, module))
			return folder, root != "" && m.side.Nearest(path.Join(folder, "file"), "go.mod") == path.Join(root, "go.mod")
		}
	}
	return "", false
}

// supplies reports whether a go.mod file names a module that an import could be part of.
func (m *modules) supplies(goMod, importPath string) bool {
	for module := range m.visibleFrom(goMod) {
		if strings.HasPrefix(importPath+"/", module+"/") {
			return true
		}
	}
	return false
}

func (m *modules) visibleFrom(goMod string) map[string]string {
	if folders, ok := m.folders[goMod]; ok || goMod == "" {
		return folders
	}
	folders := map[string]string{}
	if m.folders == nil {
		m.folders = map[string]map[string]string{}
	}
	m.folders[goMod] = folders
	file, err := modfile.Parse(goMod, m.side.Read(goMod), nil)
	if err != nil { // It may have a directive from a later Go.
		file, err = modfile.ParseLax(goMod, m.side.Read(goMod), nil)
	}
	if err != nil || file.Module == nil {
		return folders
	}
	for _, required := range file.Require {
		folders[required.Mod.Path] = ""
	}
	for _, replaced := range file.Replace {
		if strings.HasPrefix(replaced.New.Path, ".") {
			folders[replaced.Old.Path] = path.Join(path.Dir(goMod), replaced.New.Path)
		}
	}
	if goWork := m.side.Nearest(goMod, "go.work"); goWork != "" {
		if work, err := modfile.ParseWork(goWork, m.side.Read(goWork), nil); err == nil {
			for _, use := range work.Use {
				folder := path.Join(path.Dir(goWork), use.Path)
				folders[modfile.ModulePath(m.side.Read(path.Join(folder, "go.mod")))] = folder
			}
		}
	}
	folders[file.Module.Mod.Path] = path.Dir(goMod)
	return folders
}

// qualifiers returns the paths of the imports that some files' declarations seem to use.
func qualifiers(files []*ast.File) map[string]bool {
	used := map[string]bool{}
	for _, f := range files {
		names := map[string]bool{".": true}
		for n := range ast.Preorder(f) {
			if selector, ok := n.(*ast.SelectorExpr); ok {
				if id, ok := selector.X.(*ast.Ident); ok {
					names[id.Name] = true
				}
			}
		}
		for _, spec := range f.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value) // It has been parsed.
			if spec.Name != nil && names[spec.Name.Name] || names[likelyName(importPath)] {
				used[importPath] = true
			}
		}
	}
	return used
}

var nameInPath = regexp.MustCompile(`(?:^|/)(?:go-)?(\w+)[^/]*?(?:/v\d+)?$`)

// likelyName returns the name that a package at a path has by convention.
func likelyName(importPath string) string {
	if match := nameInPath.FindStringSubmatch(importPath); match != nil {
		return match[1]
	}
	return "_"
}
