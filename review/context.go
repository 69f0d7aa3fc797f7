package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/models"
)

const (
	// maxHistories is how many of the riskiest chunks get the history of their lines, which takes a run of git each.
	maxHistories = 100
	// A snippet of strongWeight may fill the context's share of the window. One of leastWeight gets only
	// minWeakTokens, or one token for every weakShare of the pack's. One under that is not shown.
	strongWeight, leastWeight = 0.7, 0.4
	minWeakTokens, weakShare  = 200, 7
)

// gatherContext finds what checks, CI and the rest of the repository say of each chunk.
func (r *changeReview) gatherContext(ctx context.Context) {
	risks := map[*fileReview]int{}
	for _, f := range filesOf(r.allChunks) {
		risks[f] = risk(f.file)
	}
	ranked := slices.SortedStableFunc(slices.Values(r.allChunks), func(a, b *chunkReview) int {
		return risks[b.fileReview] - risks[a.fileReview]
	})
	for rank, c := range ranked {
		c.reported = c.alreadyReported()
		if r.in.Index == nil {
			continue
		}
		for _, how := range allRelations() {
			if slices.Contains(c.policy.Context, how) && (how != models.RelationHistory || rank < maxHistories) {
				c.snippets = append(c.snippets, c.related(ctx, c.chunk.Hunks, how)...)
			}
		}
	}
}

// alreadyReported returns a paragraph for each thing that a check or CI says of the chunk.
func (c *chunkReview) alreadyReported() (parts []string) {
	add := func(heading, code, message string) {
		parts = append(parts, heading+" in "+pathText(c.file.Path)+", so do not repeat it:\n"+
			quoted(strings.TrimSpace(code)+"\n"+oneLine(message)))
	}
	for _, found := range c.proven {
		if !placed(found) || showsLine(c.chunk, found.StartLine) {
			code, _, _ := strings.Cut(strings.TrimSpace(found.Code), "\n")
			add("A check has already found this", code, found.Title)
		}
	}
	for l := range models.Lines(c.chunk.Hunks) {
		for _, d := range c.diagnostics {
			if l.Kind == models.LineAdded && d.Line == l.Number {
				add("CI already reports this", l.Text, d.Message)
			}
		}
	}
	return parts
}

func showsLine(chunk chunker.Chunk, number int) bool {
	for l := range models.Lines(chunk.Hunks) {
		if l.Number == number {
			return true
		}
	}
	return false
}

// related searches the repository for some of the file's hunks. A failure is a warning.
func (f *fileReview) related(ctx context.Context, hunks []models.Hunk, how models.Relation) []models.Snippet {
	snippets, err := f.in.Index.Related(ctx, models.File{
		Path: f.file.Path, OldPath: f.file.OldPath, Status: f.file.Status, Hunks: hunks,
	}, how)
	if err != nil && ctx.Err() == nil {
		f.warn(fmt.Sprintf("The repository could not be searched for %s, so some code was reviewed without them.", how))
	}
	return snippets
}

// contextSection returns what is already reported of the members, and then the
// snippets that are likeliest to show a defect, within the budget.
func (p *packReview) contextSection() string {
	w := p.newSnippetWriter(p.budget.context / 2)
	var snippets []models.Snippet
	tokens := 0
	for _, c := range p.members {
		for _, text := range c.reported {
			w.write(text, p.budget.context)
		}
		snippets, tokens = append(snippets, c.snippets...), tokens+c.chunk.Tokens
	}
	weight := func(s models.Snippet) float64 { return cmp.Or(s.Weight, strongWeight) }
	slices.SortStableFunc(snippets, func(a, b models.Snippet) int { return cmp.Compare(weight(b), weight(a)) })
	weakLimit := min(p.budget.context, w.tokens+max(minWeakTokens, tokens/weakShare))
	for _, s := range snippets {
		switch {
		case weight(s) >= strongWeight, p.policy.wantsAllContext():
			w.add(s, p.budget.context)
		case weight(s) >= leastWeight:
			w.add(s, weakLimit)
		}
	}
	return w.String()
}

// A snippetWriter collects snippets for a prompt, apart from those that it shows already.
type snippetWriter struct {
	counter chunker.Counter
	// shown holds each path with each of its lines that are on view.
	shown map[[2]string]bool
	parts []string
	// tokens counts the parts, and longest is the most that one may have.
	tokens, longest int
}

func (p *packReview) newSnippetWriter(longest int) *snippetWriter {
	w := &snippetWriter{counter: p.counter, shown: map[[2]string]bool{}, longest: longest}
	for _, c := range p.shown() {
		for l := range models.Lines(c.chunk.Hunks) {
			if l.Kind != models.LineRemoved {
				w.shown[[2]string{c.file.Path, strings.TrimSpace(l.Text)}] = true
			}
		}
	}
	return w
}

// add writes a snippet that has a new line, if all that is written then stays within limit.
func (w *snippetWriter) add(s models.Snippet, limit int) {
	var added [][2]string
	for line := range strings.Lines(s.Text) {
		if key := [2]string{s.Path, strings.TrimSpace(line)}; key[1] != "" && key[1] != "..." && !w.shown[key] {
			added = append(added, key)
		}
	}
	heading := joinNonEmpty([]string{"From " + pathText(s.Path), oneLine(s.Reason)}, ", ")
	if len(added) > 0 && w.write(heading+":\n"+quoted(s.Text), limit) {
		for _, key := range added {
			w.shown[key] = true
		}
	}
}

func (w *snippetWriter) write(text string, limit int) bool {
	if w.tokens >= limit {
		return false
	}
	text = fit(w.counter, text, w.longest)
	cost := w.counter.Count(text) + 1
	if text == "" || w.tokens+cost > limit {
		return false
	}
	w.parts, w.tokens = append(w.parts, text), w.tokens+cost
	return true
}

func (w *snippetWriter) String() string { return strings.Join(w.parts, "\n") }

// textsOf returns what a cache key needs of some snippets.
func textsOf(snippets []models.Snippet) (texts []string) {
	for _, s := range snippets {
		texts = append(texts, s.Path, s.Reason, s.Text)
	}
	return texts
}
