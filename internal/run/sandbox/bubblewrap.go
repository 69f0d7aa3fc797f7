package sandbox

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// bubblewrap is the program, and which of its newer options work here.
type bubblewrap struct {
	path                   string
	size, userns, overlays bool
	// mount is the program that mounts the overlays, if this bubblewrap is too old to do that.
	mount string
}

func (b *Box) probe(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("%w: bubblewrap needs Linux", ErrUnavailable)
	}
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return fmt.Errorf("%w: bwrap is not on PATH; install the bubblewrap package", ErrUnavailable)
	}
	help, _ := exec.CommandContext(ctx, path, "--help").Output() // a broken program fails the trial
	has := func(option string) bool { return strings.Contains(string(help), option+" ") }
	b.bwrap = bubblewrap{path: path, size: has("--size"), userns: has("--disable-userns")}
	b.chooseOverlays(has("--overlay-src"))

	mounts, restore, err := b.prepareTree()
	if err != nil {
		return fmt.Errorf("prepare the work tree: %w", err)
	}
	if err = b.tryRun(ctx, mounts); err != nil && b.bwrap.overlays { // not every kernel and file system allows one
		b.bwrap.overlays = false
		err = b.tryRun(ctx, mounts)
	}
	if restoreErr := restore(); err == nil {
		return restoreErr
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w: %w; bubblewrap needs user namespaces, which a container, systemd or AppArmor may forbid: "+
		"see docs/running/sandbox.md", ErrUnavailable, err)
}

func (b *Box) tryRun(ctx context.Context, mounts treeMounts) error {
	limits := Options{Timeout: time.Minute, MemoryMB: 256, OutputKB: 4, DiskMB: 256, Processes: 16}
	result, err := b.execute(ctx, []string{":"}, b.env, mounts, limits)
	if err == nil && result.Exit != 0 {
		return fmt.Errorf("a trial run ended with status %d: %s", result.Exit, strings.TrimSpace(result.Output))
	}
	return err
}

// bwrapArguments returns bubblewrap's command line. Mounts are made in order, so what hides comes after what shows.
func (b *Box) bwrapArguments(inTree treeMounts) []string {
	tree, _, temp := b.inside()
	// The shell is process 1, so when it ends the kernel kills every other process before bubblewrap returns.
	args := []string{
		b.bwrap.path, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--as-pid-1",
		"--cap-drop", "ALL", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev",
	}
	if b.online() {
		args = append(args, "--share-net")
	}
	if b.bwrap.userns {
		args = append(args, "--disable-userns")
	}
	for _, dir := range []string{temp, "/dev/shm"} {
		if b.bwrap.size {
			args = append(args, "--size", strconv.FormatInt(int64(b.opts.MemoryMB)<<20, 10))
		}
		args = append(args, "--tmpfs", dir)
	}
	hostArgs, mounts, readOnly := b.view.arguments()
	args = append(args, hostArgs...)
	for _, file := range glob(b.scratch, "etc/*") {
		args = append(args, "--ro-bind", file, strings.TrimPrefix(file, b.scratch))
	}
	writableArgs, writable := b.writableArguments(b.writableFolders(inTree))
	args = append(append(args, writableArgs...), "--ro-bind", b.opts.Tree+"/.git", tree+"/.git")
	mounts = append(mounts, writable...)
	for _, m := range inTree.readOnly {
		m.inside = filepath.Join(tree, m.inside)
		args = append(args, "--ro-bind", m.host, m.inside)
		mounts = append(mounts, m)
	}
	args = append(args, b.masks(mounts)...)
	for _, dir := range append(readOnly, "/dev", "/") {
		args = append(args, "--remount-ro", dir)
	}
	return append(args, "--chdir", tree)
}

// arguments mounts the system and what else is shown. It also returns those mounts, and the folders to make
// read-only at the end.
func (v *view) arguments() (args []string, mounts []mount, readOnly []string) {
	system := systemPaths()
	bind := func(path string) {
		args = append(args, "--ro-bind", resolve(path), path)
		mounts = append(mounts, mount{resolve(path), path})
	}
	for _, path := range system {
		if target, err := os.Readlink(path); err == nil && filepath.Dir(path) == "/" {
			args = append(args, "--symlink", target, path)
		} else if exists(path) {
			bind(path)
		}
	}
	if within(v.home, system...) && exists(v.home) {
		args = append(args, "--tmpfs", v.home)
		readOnly = []string{v.home}
	}
	var shown []string
	visible := func(path string) bool {
		return within(path, shown...) || within(path, system...) && !within(path, readOnly...)
	}
	for _, path := range v.shown {
		if !visible(path) && exists(path) {
			bind(path)
			shown = append(shown, path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(v.links)) {
		if !visible(path) {
			args = append(args, "--symlink", v.links[path], path)
		}
	}
	return args, mounts, readOnly
}

// masks covers each hidden path wherever a mount shows it.
func (b *Box) masks(mounts []mount) (args []string) {
	hidden := []string{b.scratch}
	for _, path := range b.view.hidden {
		hidden = append(hidden, resolve(path))
	}
	slices.Sort(hidden)
	tree, _, _ := b.inside()
	var covered []string
	for _, path := range hidden {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		for _, m := range mounts {
			inside := filepath.Join(m.inside, strings.TrimPrefix(path, m.host))
			behindTree := within(inside, tree) && !within(m.inside, tree)
			if path == m.host || !within(path, m.host) || within(inside, covered...) || behindTree {
				continue
			}
			covered = append(covered, inside)
			if info.IsDir() {
				args = append(args, "--tmpfs", inside, "--remount-ro", inside)
			} else {
				args = append(args, "--ro-bind", b.scratch+"/empty", inside)
			}
		}
	}
	return args
}
