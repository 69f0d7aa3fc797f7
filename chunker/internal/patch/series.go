package patch

import (
	"cmp"
	"errors"
	"slices"

	"sotto/models"
)

// combine lists each file of the commits once. It also returns the commits,
// oldest first.
func combine(commits []*commit) ([]models.File, []*commit, error) {
	steps := stepsOf(commits)
	reverse := func() {
		slices.Reverse(steps)
		slices.Reverse(commits)
	}
	if newestFirst(commits) {
		reverse()
	}
	files, err := replay(steps)
	if err == nil || errors.Is(err, errTooManyCopies) {
		return files, commits, err
	}
	// Commits can be printed in either order, and dates do not always tell.
	reverse()
	if files, otherErr := replay(steps); otherErr == nil {
		return files, commits, nil
	}
	return nil, nil, err
}

// newestFirst reports whether the commits are a log whose dates do not rise.
func newestFirst(commits []*commit) bool {
	logged := slices.DeleteFunc(slices.Clone(commits), func(c *commit) bool { return !c.logged })
	if len(logged) < 2 {
		return false
	}
	rising := slices.IsSortedFunc(logged, func(a, b *commit) int { return a.date.Compare(b.date) })
	return !rising || logged[0].date.Equal(logged[len(logged)-1].date)
}

// stepsOf groups the entries that take effect together. Where diffs were
// joined with no message between them, a repeated path starts a new step.
func stepsOf(commits []*commit) [][]*entry {
	var steps [][]*entry
	lastStep := map[string]int{}
	for _, c := range commits {
		for i, e := range c.entries {
			if i == 0 || lastStep[e.Path] == len(steps) {
				steps = append(steps, nil)
			}
			lastStep[e.Path] = len(steps)
			steps[len(steps)-1] = append(steps[len(steps)-1], e)
		}
	}
	return steps
}

// A version is a file as an entry leaves it.
type version struct {
	*entry
	previous *version
	origin   string // the path that it had before the first step, or "" if it is new
	copied   bool   // the file at origin is another one
	order    int    // of its first entry
}

// A history follows files through the steps of a patch.
type history struct {
	live    map[string]*version // nil for a path that was deleted or renamed away
	deleted map[string]*version // by origin
	entries int
	budget  int // lines that may still be composed
}

// Each copy of a file inherits its changes, so a short patch could grow without
// end. These bound the work to a multiple of the patch's size.
const (
	baseBudget    = 1 << 20
	budgetPerLine = 4
)

const wholeRangeAdvice = "make one diff of the whole range, as in `git diff BASE...HEAD`"

var errTooManyCopies = errors.New("these commits make too many copies of changed files; " + wholeRangeAdvice)

// replay applies the steps in order, and returns what they do to each file in all.
func replay(steps [][]*entry) ([]models.File, error) {
	if len(steps) == 1 {
		files := make([]models.File, len(steps[0]))
		for i, e := range steps[0] {
			files[i] = e.file()
		}
		return files, nil
	}
	h := history{live: map[string]*version{}, deleted: map[string]*version{}, budget: baseBudget}
	for _, step := range steps {
		if err := h.apply(step); err != nil {
			return nil, err
		}
	}
	return h.files()
}

// apply makes the changes of one step. They all start from the files as they
// were before it, so two files can swap names.
func (h *history) apply(step []*entry) error {
	versions := make([]*version, len(step))
	for i, e := range step {
		v, err := h.follow(e)
		if err != nil {
			return err
		}
		versions[i] = v
	}
	for _, e := range step {
		if e.Status != models.StatusAdded && e.Status != models.StatusCopied {
			h.live[cmp.Or(e.OldPath, e.Path)] = nil
		}
	}
	for _, v := range versions {
		switch {
		case v.Status != models.StatusDeleted && h.live[v.Path] != nil:
			return conflict(v.entry)
		case v.Status != models.StatusDeleted:
			h.live[v.Path] = v
		case v.origin != "" && !v.copied:
			h.deleted[v.origin] = v
		default: // The file was added and deleted again. Composing it still shows whether the commits are in order.
			if _, err := h.file(v); err != nil {
				return err
			}
		}
	}
	return nil
}

// follow links an entry to the version that it changes.
func (h *history) follow(e *entry) (*version, error) {
	h.entries++
	h.budget += budgetPerLine * e.size()
	v := &version{entry: e, order: h.entries, copied: e.Status == models.StatusCopied}
	if e.Status == models.StatusAdded {
		return v, nil
	}
	v.origin = cmp.Or(e.OldPath, e.Path)
	previous, seen := h.live[v.origin]
	if !seen {
		return v, nil
	}
	if previous == nil {
		return nil, conflict(e)
	}
	if !v.copied {
		v.order = previous.order
	}
	v.previous, v.origin = previous, previous.origin
	v.copied = v.copied || previous.copied
	return v, nil
}

// files returns what the steps did in all, in the order of first mention.
func (h *history) files() ([]models.File, error) {
	var last []*version
	for _, v := range h.live {
		if v != nil {
			last = append(last, v)
		}
	}
	for origin, v := range h.deleted {
		if h.live[origin] == nil {
			last = append(last, v)
		}
	}
	slices.SortFunc(last, func(a, b *version) int { return cmp.Or(a.order-b.order, a.line-b.line) })
	var files []models.File
	for _, v := range last {
		f, err := h.file(v)
		if err != nil {
			return nil, err
		}
		composed := v.previous != nil
		if gone := h.deleted[f.Path]; gone != nil && f.Status == models.StatusAdded {
			old, err := h.file(gone)
			if err != nil {
				return nil, err
			}
			f, composed = replaced(old, f), !gone.hidesRemovals()
		}
		undone := f.Status == models.StatusModified && len(f.Hunks) == 0 && !f.Binary && f.OldMode == f.NewMode
		if !composed || !undone {
			files = append(files, f)
		}
	}
	return files, nil
}

// file composes all the entries that led to v.
func (h *history) file(v *version) (models.File, error) {
	if v.previous == nil {
		return v.file(), nil
	}
	var entries []*entry
	for p := v; p != nil; p = p.previous {
		entries = append(entries, p.entry)
		h.budget -= p.size()
	}
	if h.budget < 0 {
		return models.File{}, errTooManyCopies
	}
	slices.Reverse(entries)
	f, err := compose(entries)
	f.Path = v.Path
	switch {
	case v.Status == models.StatusDeleted:
		f.Status, f.Path, f.NewMode = models.StatusDeleted, v.origin, ""
	case v.origin == "":
		f.Status, f.OldMode = models.StatusAdded, ""
	case v.origin == v.Path:
		f.Status = models.StatusModified
	case v.copied:
		f.Status, f.OldPath = models.StatusCopied, v.origin
	default:
		f.Status, f.OldPath = models.StatusRenamed, v.origin
	}
	if err == nil && !fitsStatus(f) {
		err = conflict(v.entry)
	}
	return f, err
}

func conflict(e *entry) error {
	return errorAt(e.line, "%s is changed more than once, and this change cannot be joined to the one before it; %s",
		quotePath(e.Path), wholeRangeAdvice)
}
