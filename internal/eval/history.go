package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"sotto/chunker"
	"sotto/internal/git"
	"sotto/internal/source/pathkind"
	"sotto/internal/source/related"
	"sotto/models"
)

const (
	maxHistoryCommits = 20000
	historyBatch      = 250
	// maxCommitFiles counts source files and their tests.
	maxCommitFiles = 10
)

// A HistoryError says that a folder has no usable history. Any other error means that git failed.
type HistoryError struct{ error }

// FromHistory makes up to limit cases from the latest commits of the repository
// around dir. They come in pairs of about one size: a small fix reversed, which
// is buggy, and then another small commit, which is taken for clean.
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

	s := historyScan{
		repo: repo, dir: cmp.Or(repo.Root(), dir), fixedLines: map[sourceLine]bool{}, seen: map[string]bool{},
		reverted: map[string]bool{},
	}
	pairs := limit - limit/2
	for batch := range slices.Chunk(commits, historyBatch) {
		if err := s.read(ctx, batch); err != nil {
			return nil, err
		}
		if len(s.fixes) >= pairs && len(pairBySize(s.fixes, s.clean, pairs, false)) == 2*pairs {
			break
		}
	}
	cases := pairBySize(s.fixes, s.clean, pairs, true)
	switch {
	case len(cases) < limit && repo.Shallow():
		return nil, HistoryError{fmt.Errorf("this shallow clone has history for %d of the %d cases; "+
			"run `git fetch --unshallow`, or ask for fewer", len(cases), limit)}
	case len(cases) == 0:
		return nil, HistoryError{fmt.Errorf("too little history: both small fixes and other small changes to source code "+
			"are needed, and the last %d commits gave %d and %d; try `sotto eval textbook`",
			len(commits), len(s.fixes), len(s.clean))}
	}
	return cases[:min(len(cases), limit)], nil
}

// A historyScan gathers candidates from commits, which it must be given newest first.
type historyScan struct {
	repo *git.Repo
	dir  string

	fixes, clean []candidate
	// fixedLines holds the lines that the fixes and reverts so far touched.
	fixedLines map[sourceLine]bool
	// seen holds each candidate's edit, which a cherry-pick would repeat.
	seen map[string]bool
	// reverted holds the subjects of the commits that were reverted.
	reverted map[string]bool
}

type sourceLine struct{ path, text string }

func (s *historyScan) read(ctx context.Context, commits []git.Commit) error {
	kinds, steps := make([]commitKind, len(commits)), make([]*git.Diff, len(commits))
	for i, c := range commits {
		kinds[i] = kindOf(c.Subject)
		if kinds[i].isFix() { // A fix is reversed, so that the change brings the bug back.
			steps[i] = s.repo.Diff(c.ID, c.Parent)
		} else {
			steps[i] = s.repo.Diff(c.Parent, c.ID)
		}
	}
	patches, err := s.repo.Patches(ctx, steps, sourceGlobs(), maxCommitFiles)
	if err != nil {
		return err
	}
	for i, c := range commits {
		edits := sourceEdits(patches[i])
		if kinds[i].isFix() {
			s.recordFixedLines(edits)
		}
		if m := revertSubject.FindStringSubmatch(c.Subject); m != nil {
			s.reverted[m[1]] = true
		}
		if len(edits) == 1 && !s.reverted[c.Subject] && (kinds[i] == commitFix || kinds[i] == commitOther) {
			s.consider(ctx, c, kinds[i], steps[i], edits[0])
		}
	}
	return ctx.Err()
}

// recordFixedLines takes the edits of a reversed fix, and records the lines that the fix replaced or inserted next
// to. An older commit that added one of them is not clean.
func (s *historyScan) recordFixedLines(edits []edit) {
	for _, e := range edits {
		for _, h := range e.file.Hunks {
			for i, l := range h.Lines {
				touched := slices.ContainsFunc(h.Lines[max(0, i-1):min(len(h.Lines), i+2)], func(near models.Line) bool {
					return near.Kind != models.LineContext
				})
				if touched && l.Kind != models.LineRemoved && hasWord.MatchString(l.Text) {
					s.fixedLines[sourceLine{e.file.Path, bareCode(l.Text)}] = true
				}
			}
		}
	}
}

// consider makes a candidate of a commit's only edit, if that is a small change to code.
func (s *historyScan) consider(ctx context.Context, c git.Commit, kind commitKind, step *git.Diff, e edit) {
	code, ok := e.smallCode()
	if !ok || s.seen[code.key] {
		return
	}
	s.seen[code.key] = true
	if kind == commitOther && slices.ContainsFunc(code.added, func(text string) bool {
		return s.fixedLines[sourceLine{e.file.Path, text}]
	}) {
		return
	}
	if reason, _ := chunker.Skip(ctx, e.file, chunker.Options{Source: related.NewSource(step, nil)}); reason != "" {
		return
	}
	added := len(e.file.Added())
	found := candidate{added: added, removed: e.file.ChangedLines() - added, Case: Case{
		ID: c.ID[:12], Language: pathkind.Language(e.file.Path), Title: "Update " + path.Base(e.file.Path),
		Diff: e.text, Expected: []Defect{}, GitDir: s.dir, Base: step.Target, Head: step.Head,
	}}
	if kind == commitOther {
		s.clean = append(s.clean, found)
		return
	}
	found.Expected = []Defect{{Path: e.file.Path, StartLine: code.first, EndLine: code.last, Note: c.Subject}}
	s.fixes = append(s.fixes, found)
}
