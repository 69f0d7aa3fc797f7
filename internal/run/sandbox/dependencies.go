package sandbox

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Dependencies are files that a command finds beside the tree's own. It cannot change the originals: what it writes
// among them goes to the tree or to its home folder. They are mounted as overlays where that works, and else copied.
type Dependencies struct {
	// Checkout is the user's work tree, or "". Confined, the tree takes its path, so that links and editable installs
	// that name the checkout lead to the code under test.
	Checkout string
	// Folders are those of Checkout that appear in the tree, such as "web/node_modules".
	Folders []string
	// Kept is the Result of a Setup that had the same Checkout, or "". The tree's files and Folders hide its own.
	Kept string
	// HomeOnly leaves out what the set-up wrote in the tree.
	HomeOnly bool
	// Lock, if set, is closed with the Box.
	Lock io.Closer
}

// Downloads returns what gives another Box the packages in this one's home folder, as the set-up left it.
// That Box must be closed first.
func (b *Box) Downloads() Dependencies {
	return Dependencies{Kept: b.opts.Dependencies.Kept, HomeOnly: true}
}

// kept returns a path in the set-up's result, or "" if there is no result.
func (b *Box) kept(path string) string {
	if d := b.opts.Dependencies; d.Kept == "" || d.HomeOnly && !within(path, "home") {
		return ""
	}
	return filepath.Join(b.opts.Dependencies.Kept, path)
}

// addCheckout notes what is taken from the user's checkout. A set-up does not borrow its dependencies.
func (v *view) addCheckout(opts Options, borrow bool) {
	checkout := opts.Dependencies.Checkout
	if checkout == "" {
		return
	}
	var taken []string
	for _, m := range v.treeMounts {
		taken = append(taken, m.inside)
	}
	for _, folder := range opts.Dependencies.Folders {
		path := filepath.Join(checkout, folder)
		if v.check(path) != nil || within(folder, taken...) {
			continue
		}
		taken = append(taken, folder)
		if borrow {
			v.layers = append(v.layers, mount{resolve(path), folder})
			v.addProgram(filepath.Join(path, "bin", "python"), map[string]bool{}) // if it is a virtual environment
		}
	}
	if opts.Unconfined || v.check(checkout) != nil {
		return
	}
	v.checkout = checkout
	// The tree would cover a toolchain or a mount that is inside the checkout.
	for _, path := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(v.shown), maps.Keys(v.links)))) {
		if inside, ok := strings.CutPrefix(path, checkout+"/"); ok && !within(inside, taken...) {
			taken = append(taken, inside)
			v.tools = append(v.tools, mount{resolve(path), inside})
		}
	}
}

// copyDependencies adds whichever of them the tree lacks, if they cannot be overlays.
func (b *Box) copyDependencies(ctx context.Context) (err error) {
	if b.bwrap.overlays {
		return nil
	}
	c := b.copier()
	for _, layer := range b.view.layers {
		// A link of the commit's, on the way to the folder, could lead out of the tree.
		if to := filepath.Join(b.opts.Tree, layer.inside); err == nil && isFolder(to) && resolve(to) == to {
			err = c.copy(ctx, layer.host, to)
		}
		c.skip = append(c.skip, b.kept("tree/"+layer.inside))
	}
	if kept := b.kept("tree"); err == nil && kept != "" {
		err = c.copy(ctx, kept, b.opts.Tree)
	}
	if err != nil {
		return fmt.Errorf("copy the dependencies: %w", err)
	}
	return nil
}

// copier returns a copier for the Box's dependencies. Unconfined, those are no longer where they were installed.
func (b *Box) copier() copier {
	var c copier
	for _, path := range b.view.hidden {
		c.skip = append(c.skip, resolve(path))
	}
	if b.opts.Unconfined {
		c.moved = []mount{
			{b.kept("tree"), b.opts.Tree},
			{b.kept("home"), b.home},
			{b.opts.Dependencies.Checkout, b.opts.Tree},
		}
	}
	return c
}
