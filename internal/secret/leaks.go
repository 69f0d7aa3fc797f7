package secret

import (
	"slices"
	"strings"

	"sotto/models"
)

// A Search is the result of looking through a change for secrets.
type Search struct {
	// Masker has learned every secret that was seen, whether or not it is new.
	*Masker
	// Config is the target branch's. It has not been applied to Leaks.
	Config Config
	Leaks  []Leak
	// Err says why the search was not complete.
	Err error
}

// A Leak is a secret that a change brings in.
type Leak struct {
	Secret
	// Path is empty for a secret in a commit's message.
	Path string
	// Commit is the first commit that has it there, and FirstLine is what Line was in that commit.
	// Commit is empty for uncommitted work, and for a patch.
	Commit    string
	FirstLine int
	// Removed is true if only the change's history has it there.
	Removed bool
	// Key names the value among the change's secrets through later pushes, and Mask is what is shown for its
	// first part. Neither confirms a guess at the value. [Masker.Identify] sets them.
	Key, Mask string
	// firstLines is what Lines was in Commit.
	firstLines string
}

// Leaks gathers the secrets of a change, once for each value and file. The zero value is ready.
type Leaks struct {
	all []Leak
	// at holds the indexes in all, by path and value.
	at map[[2]string][]int
}

// AddEarlier adds what one commit wrote to a file or, with no path, to its message. The oldest comes first.
func (l *Leaks) AddEarlier(commit, path string, found []Secret) {
	for _, s := range found {
		if s.Certainty != Unlikely && len(l.at[[2]string{path, s.text()}]) == 0 {
			l.add(Leak{Secret: s, Path: path, Commit: commit, FirstLine: s.Line, firstLines: s.Lines, Removed: true})
		}
	}
}

// AddFinal adds what a file has gained when the change ends. It keeps each place of a value,
// since an exception may cover only one of them. The commits must have been added.
func (l *Leaks) AddFinal(path string, found []Secret) {
	for _, s := range found {
		if s.Certainty == Unlikely {
			continue
		}
		leak := Leak{Secret: s, Path: path, firstLines: s.Lines}
		if same := l.at[[2]string{path, s.text()}]; len(same) > 0 {
			first := &l.all[same[0]]
			leak.Commit, leak.FirstLine, leak.firstLines = first.Commit, first.FirstLine, first.firstLines
			if first.Removed {
				*first = leak
				continue
			}
		}
		l.add(leak)
	}
}

func (l *Leaks) add(leak Leak) {
	if l.at == nil {
		l.at = map[[2]string][]int{}
	}
	key := [2]string{leak.Path, leak.text()}
	l.all, l.at[key] = append(l.all, leak), append(l.at[key], len(l.all))
}

// Texts returns what to look for on the old side, to tell which of the secrets are not new.
func (l *Leaks) Texts() (texts []string) {
	for _, leak := range l.all {
		texts = append(texts, leak.Texts()...)
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// New returns the leaks, less those of which the old side has every part.
func (l *Leaks) New(old func(text string) bool) []Leak {
	return slices.DeleteFunc(slices.Clone(l.all), func(leak Leak) bool { return leak.within(old) })
}

func (s Secret) within(has func(text string) bool) bool {
	return !slices.ContainsFunc(s.Parts, func(p Part) bool { return !has(p.Text) })
}

// NotIn returns the secrets that a text does not hold.
func NotIn(found []Secret, text string) []Secret {
	if len(found) == 0 {
		return nil
	}
	has := holds(text, found)
	return slices.DeleteFunc(slices.Clone(found), func(s Secret) bool { return s.within(has) })
}

// holds returns a function that reports whether a text holds a part of one of the secrets. It reads the text once.
func holds(text string, secrets []Secret) func(part string) bool {
	parts, held := newIndex(minSpread), map[string]bool{}
	for _, s := range secrets {
		for _, p := range s.Parts {
			if len(p.Text) >= minSpread {
				parts.add(p.Text)
			}
		}
	}
	for _, part := range parts.find(text) {
		held[part] = true
	}
	return func(part string) bool { return held[part] || len(part) < minSpread && strings.Contains(text, part) }
}

func sameSizes(a, b []models.File) bool {
	return slices.EqualFunc(a, b, func(a, b models.File) bool { return a.ChangedLines() == b.ChangedLines() })
}

// LearnPatch learns the secrets of a change that has no repository, and returns those that it brings in.
// The commits are those of a series, the oldest first, each with its own message and files.
func (m *Masker) LearnPatch(change models.Change, commits []models.Change) []Leak {
	var leaks Leaks
	for _, c := range commits {
		leaks.AddEarlier("", "", m.Learn("", c.Title+"\n"+c.Description))
		if len(commits) == 1 && sameSizes(c.Files, change.Files) { // The patch is one plain diff.
			break
		}
		for _, f := range c.Files {
			found, old := m.LearnHunks(f)
			leaks.AddEarlier("", f.Path, NotIn(found, old))
		}
	}
	var oldSide strings.Builder
	for _, f := range change.Files {
		found, old := m.LearnHunks(f)
		leaks.AddFinal(f.Path, found)
		oldSide.WriteString(old)
	}
	secrets := make([]Secret, len(leaks.all))
	for i, leak := range leaks.all {
		secrets[i] = leak.Secret
	}
	return leaks.New(holds(oldSide.String(), secrets))
}
