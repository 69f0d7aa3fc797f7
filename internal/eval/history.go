package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"sotto/chunker"
	"sotto/internal/git"
	"sotto/internal/source/related"
	"sotto/models"
)

const (
	// These bound the work on a large repository. The count of fixes is for each buggy case that is wanted, and
	// usually ends the search before the time does, so that the same history gives the same cases.
	maxHistoryCommits = 20000
	maxFixesPerCase   = 25
	maxSearchTime     = 10 * time.Minute
	historyBatch      = 50

	// A case's commit is within these, with its tests and documents.
	maxCommitFiles = 20
	maxCommitLines = 400
	maxCommitBytes = 60_000
)

// A HistoryError says that a folder has no usable history. Any other error means that git failed.
type HistoryError struct{ error }

// FromHistory makes up to limit cases from the latest commits of the repository around dir. A buggy case is the whole
// commit that wrote the lines which a later fix changed. Each is followed, if there is one, by a clean commit of like
// size.
func FromHistory(ctx context.Context, dir string, limit int) ([]Case, error) {
	if limit < 1 {
		return nil, errors.New("ask for at least one case")
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, HistoryError{errors.New("there is no such folder; name one that holds a git repository")}
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNotRepository) {
		return nil, HistoryError{fmt.Errorf("%w; go to one, or name its folder", git.ErrNotRepository)}
	} else if err != nil {
		return nil, err
	}
	defer repo.Close()
	commits, err := repo.Commits(ctx, maxHistoryCommits)
	if err != nil {
		return nil, err
	}
	h := newHistory(repo, commits)
	bugs, err := h.escapedBugs(ctx, limit-limit/2)
	if err != nil {
		return nil, err
	}
	clean, err := h.cleanCommits(ctx, bugs[:min(len(bugs), limit/2)])
	if err != nil {
		return nil, err
	}
	switch found := len(bugs) + len(clean); {
	case found < limit && repo.Shallow():
		return nil, HistoryError{fmt.Errorf("this shallow clone has history for %d of the %d cases; "+
			"run `git fetch --unshallow`, or ask for fewer", found, limit)}
	case found == 0:
		return nil, HistoryError{fmt.Errorf("too little history: no fix in the last %d commits could be traced to "+
			"the commit that caused its bug; try `sotto eval textbook`", len(commits))}
	}
	var cases []Case
	for i, bug := range bugs {
		for _, c := range slices.Concat([]*commit{bug}, clean[min(i, len(clean)):min(i+1, len(clean))]) {
			made, err := h.makeCase(ctx, c, cmp.Or(repo.Root(), dir))
			if err != nil {
				return nil, err
			}
			cases = append(cases, made)
		}
	}
	return cases, nil
}

// A history is a repository's latest commits, and what has been learned of them.
type history struct {
	repo *git.Repo
	// commits are those with one parent, newest first. That leaves out merges, roots and a shallow clone's oldest.
	commits []*commit
	head    git.Commit
	// byName holds them by their full names, and by each way in which a message may refer to them.
	byName map[string]*commit
}

// A commit is one that may be a fix, the cause of a bug, or clean.
type commit struct {
	git.Commit
	// merge is the merge that brought it in from a short branch, or "".
	merge string
	// causes are the commits that its message blames.
	causes []*commit
	// suspected is true once a fix's message or lines have pointed to it.
	suspected bool

	// The files are those of its whole change. There are none until it is loaded, or if it is too large for a case.
	loaded bool
	files  []models.File
	// defects are the bugs that it brought in, and fixes the full name of the fix of each.
	defects []Defect
	fixes   []string
}

func newHistory(repo *git.Repo, all []git.Commit) *history {
	h := &history{repo: repo, byName: map[string]*commit{}}
	if len(all) == 0 {
		return h
	}
	h.head = all[0]
	merges := branchMerges(all)
	for _, c := range all {
		if len(c.Parents) == 1 {
			h.commits = append(h.commits, &commit{Commit: c, merge: merges[c.ID]})
		}
	}
	for _, c := range slices.Backward(h.commits) { // A message can only refer to an older commit.
		c.causes = causesOf(c.Commit, h.byName)
		for _, cause := range c.causes {
			cause.suspected = true
		}
		for _, name := range namesOf(c.Commit) {
			h.byName[name] = c
		}
	}
	return h
}

func (c *commit) changedLines() (n int) {
	for _, f := range c.files {
		n += f.ChangedLines()
	}
	return n
}

func (h *history) diff(c *commit) *git.Diff { return h.repo.Diff(c.Parents[0], c.ID) }

// patches returns the patch of each commit, as [git.Repo.Patches] does.
func (h *history) patches(ctx context.Context, commits []*commit, globs []string) ([]string, error) {
	diffs := make([]*git.Diff, len(commits))
	for i, c := range commits {
		diffs[i] = h.diff(c)
	}
	return h.repo.Patches(ctx, diffs, globs, maxCommitFiles)
}

// load reads the files of those commits that are small enough for a case.
func (h *history) load(ctx context.Context, commits ...*commit) error {
	commits = slices.DeleteFunc(slices.Clone(commits), func(c *commit) bool { return c.loaded })
	if len(commits) == 0 {
		return nil
	}
	patches, err := h.patches(ctx, commits, nil)
	if err != nil {
		return err
	}
	for i, c := range commits {
		c.loaded, c.files = true, smallChange(patches[i])
	}
	return nil
}

// smallChange returns the files of a patch, or none if it is too large for a case or cannot be read.
func smallChange(patch string) []models.File {
	if len(patch) > maxCommitBytes || !utf8.ValidString(patch) {
		return nil
	}
	change, err := chunker.Parse(strings.NewReader(patch))
	lines := 0
	for _, f := range change.Files {
		if lines += f.ChangedLines(); f.Binary || lines > maxCommitLines { // A very large file passes for binary.
			return nil
		}
	}
	if err != nil {
		return nil
	}
	return change.Files
}

// isReviewed reports whether a review of a commit would read a file, as it would not a generated one.
func (h *history) isReviewed(ctx context.Context, c *commit, path string) bool {
	return slices.ContainsFunc(c.files, func(f models.File) bool {
		if f.Path != path {
			return false
		}
		reason, _ := chunker.Skip(ctx, f, chunker.Options{Source: related.NewSource(h.diff(c), nil)})
		return reason == ""
	})
}

func (h *history) makeCase(ctx context.Context, c *commit, dir string) (Case, error) {
	patch, err := h.diff(c).PatchWithRenames(ctx)
	if err != nil {
		return Case{}, err
	}
	made, err := Unlabelled(c.ID[:12], c.Subject, patch)
	made.GitDir, made.Base, made.Head = dir, c.Parents[0], c.ID
	made.Expected, made.Fix = append([]Defect{}, c.defects...), strings.Join(c.fixes, " ")
	return made, err
}
