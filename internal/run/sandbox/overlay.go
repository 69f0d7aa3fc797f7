package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A writable is a folder that a command can write in. What it writes goes to upper, on the host. If there is a lower
// folder, its files show through and stay as they are.
type writable struct{ lower, upper, inside string }

// writableFolders returns them in the order in which they are mounted.
func (b *Box) writableFolders(inTree treeMounts) []writable {
	tree, home, _ := b.inside()
	all := []writable{{b.kept("home"), b.home, home}, {b.kept("tree"), b.opts.Tree, tree}}
	if b.goCache() != "" {
		all = append(all, writable{b.view.goSeed, b.scratch + "/go-build", b.goCache()})
	}
	if !b.bwrap.overlays {
		for i := range all {
			all[i].lower = ""
		}
		return all
	}
	for _, m := range inTree.layers {
		all = append(all, writable{m.host, filepath.Join(b.opts.Tree, m.inside), filepath.Join(tree, m.inside)})
	}
	return all
}

// chooseOverlays says whether overlays are to be tried, and what mounts them.
func (b *Box) chooseOverlays(builtIn bool) {
	b.bwrap.overlays = true
	all := b.writableFolders(treeMounts{layers: b.view.layers})
	b.bwrap.overlays = slices.ContainsFunc(all, func(w writable) bool { return w.lower != "" })
	if builtIn || !b.bwrap.overlays {
		return
	}
	b.bwrap.mount, _ = exec.LookPath("mount") // without it, there is no overlay
	// These would be read as part of mount's options.
	special := func(w writable) bool { return strings.ContainsAny(w.lower+w.upper, `,:\"`) }
	b.bwrap.overlays = b.bwrap.mount != "" && !slices.ContainsFunc(all, special)
}

// overlayFolder returns one of the empty folders that each overlay needs.
func (b *Box) overlayFolder(index int, name string) string {
	return filepath.Join(b.scratch, "overlay", strconv.Itoa(index), name)
}

// writableArguments mounts the folders, and also returns what each shows of the host.
func (b *Box) writableArguments(folders []writable) (args []string, mounts []mount) {
	for i, w := range folders {
		switch {
		case w.lower == "":
			args = append(args, "--bind", w.upper, w.inside)
			continue
		case b.bwrap.mount != "":
			args = append(args, "--bind", b.overlayFolder(i, "merged"), w.inside)
		default:
			args = append(args, "--overlay-src", w.lower, "--overlay", w.upper, b.overlayFolder(i, "work"), w.inside)
		}
		mounts = append(mounts, mount{w.lower, w.inside})
	}
	tree, _, _ := b.inside()
	return args, append(mounts, mount{b.opts.Tree, tree})
}

// mountOverlaysFirst returns a command line that mounts the overlays and then becomes the given one of bubblewrap.
// It must be started with ownMounts.
func (b *Box) mountOverlaysFirst(bwrap []string, folders []writable) []string {
	const script = `while [ "$1" != -- ]; do "$0" -n -t overlay -o "$1" overlay "$2" || exit; shift 2; done; ` +
		`shift; exec "$@"`
	argv := []string{"/bin/sh", "-c", script, b.bwrap.mount}
	for i, w := range folders {
		if w.lower != "" {
			options := fmt.Sprintf("userxattr,lowerdir=%s,upperdir=%s,workdir=%s", w.lower, w.upper, b.overlayFolder(i, "work"))
			argv = append(argv, options, b.overlayFolder(i, "merged"))
		}
	}
	argv = append(argv, "--", bwrap[0], "--uid", strconv.Itoa(os.Getuid()), "--gid", strconv.Itoa(os.Getgid()))
	return append(argv, bwrap[1:]...)
}
