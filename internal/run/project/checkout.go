package project

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"sotto/internal/run/sandbox"
)

// checkoutDependencies finds what is installed in the user's work tree: node_modules in any of the repository's
// folders, and a virtual environment beside any manifest. A fetched repository has no work tree, and so none.
func (o Options) checkoutDependencies(ctx context.Context) (sandbox.Dependencies, error) {
	if o.Repo.Root() == "" {
		return sandbox.Dependencies{}, nil
	}
	root, err := filepath.EvalSymlinks(o.Repo.Root())
	if err != nil {
		return sandbox.Dependencies{}, err
	}
	files, err := o.Files.List(ctx, ".")
	tracked, projects := map[string]bool{".": true}, map[string]bool{".": true}
	for _, file := range files {
		for dir := path.Dir(file); !tracked[dir]; dir = path.Dir(dir) {
			tracked[dir] = true
		}
		if isManifest(file) {
			projects[path.Dir(file)] = true
		}
	}
	for _, suite := range o.Commands.All() {
		projects[path.Clean(suite.Dir)] = true
	}
	var folders []string
	for dir := range tracked {
		names := []string{"node_modules"}
		if projects[dir] {
			markers, _ := fs.Glob(os.DirFS(filepath.Join(root, dir)), "*/pyvenv.cfg") // The pattern is valid.
			for _, marker := range markers {
				names = append(names, path.Dir(marker))
			}
		}
		for _, name := range names { // One that is committed is part of the code under test.
			if folder := path.Join(dir, name); !tracked[folder] && isInstalled(root, folder) {
				folders = append(folders, folder)
			}
		}
	}
	slices.Sort(folders)
	return sandbox.Dependencies{Checkout: root, Folders: folders}, err
}

// isInstalled reports whether a folder of the checkout holds dependencies. It may itself be a link to such a folder,
// as when work trees share one. No other link is followed, since the change may have made it.
func isInstalled(root, folder string) bool {
	name := filepath.Join(root, folder)
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return false
	}
	parent, parentErr := filepath.EvalSymlinks(filepath.Dir(name))
	target, targetErr := filepath.EvalSymlinks(name)
	if parentErr != nil || targetErr != nil || parent != filepath.Dir(name) {
		return false
	}
	_, err := os.Stat(filepath.Join(target, "pyvenv.cfg"))
	return err == nil || filepath.Base(target) == "node_modules"
}
