package review

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/inference"
	"sotto/models"
)

// cannotTell is the judge's digit for that answer. A defect is fixed only below it.
const cannotTell = 4

// Recheck adds to a report's Fixed the earlier findings whose defects are gone.
// Pass the result to [Conclude].
//
// A finding is fixed at a place if its file has left the change, or if the code
// has been edited and the judge, shown the code as it now stands, says that the
// defect is no longer there. Silence from the finder or the screen fixes nothing.
// If the judge cannot be asked, the finding stays open and the report has a gap.
func (r Reviewer) Recheck(ctx context.Context, report models.Report, in Input, earlier []Earlier) models.Report {
	raised, _ := reopen(report, in)
	repeated := slices.Concat(matchEarlier(raised, earlier)...)
	w := r.rechecker(in)
	failed := 0
	for i, e := range earlier {
		if e.State != StateOpen && e.State != StateResolved || slices.Contains(repeated, &earlier[i]) {
			continue
		}
		switch fixed, err := w.isFixed(ctx, in, e); {
		case fixed:
			report.Fixed = append(slices.Clone(report.Fixed), e.current(in.Change))
		case err != nil && e.State == StateOpen:
			failed++
		}
	}
	if failed > 0 {
		gap := "The model could not say whether " + count(failed, "earlier finding") + " had been fixed."
		report.Gaps = append(slices.Clone(report.Gaps), gap)
	}
	addUsage(&report.Usage, w.usage)
	report.Usage.WallSeconds = milliseconds(report.Usage.WallSeconds + w.usage.ModelSeconds)
	report.Usage.ModelSeconds = milliseconds(report.Usage.ModelSeconds)
	return report
}

func (r Reviewer) rechecker(in Input) *worker {
	shared := &run{Reviewer: r, prompts: newPrompts(), counter: r.Model, source: in.Source, repository: in.Repository}
	return &worker{job: &job{run: shared}}
}

// isFixed reports whether a defect is gone from all of its places.
func (w *worker) isFixed(ctx context.Context, in Input, e Earlier) (bool, error) {
	if e.Source == models.SourceTests { // Only the tests can say, and they did not raise it again.
		return in.TestsRan || len(in.Change.Files) == 0, nil
	}
	for _, at := range e.Now {
		related := relatedEdits(e, at)
		outOfScope := len(in.Only) > 0 && !chunker.Match(in.Only, at.Path)
		if outOfScope || !at.FileChanged && len(related) == 0 || w.weakness(in.PolicyFor(at.Path)) != "" {
			return false, nil
		}
		if grade, err := w.stillThere(ctx, e, at, related); err != nil || grade >= cannotTell {
			return false, err
		}
	}
	return true, nil
}

// stillThere returns the judge's grade for whether a place still has its defect.
func (w *worker) stillThere(ctx context.Context, e Earlier, at FollowedPlace, related []models.File) (float64, error) {
	room := w.Model.Info().Window/2 - claimTokens
	own, err := w.excerptAround(ctx, e, at, room*3/4)
	if err != nil {
		return 0, err
	}
	excerpts := []string{own}
	room -= w.counter.Count(own)
	for _, file := range related {
		if text := excerptOfEdits(file); w.counter.Count(text) <= room {
			excerpts, room = append(excerpts, text), room-w.counter.Count(text)
		}
	}
	prompt := w.prompts.text("recheck", struct {
		Path, Claim string
		Line        int
		Excerpts    []string
	}{oneLine(at.Path), fit(w.counter, quoted(e.Title+"\n"+e.Evidence), claimTokens), at.StartLine, excerpts})
	got, err := cachedModel{w.Model, w}.Ask(ctx, inference.Request{
		System: w.prompts.text("recheck-system", nil), Prompt: prompt,
		Schema: json.RawMessage(gradeSchema), Choices: strings.Split("0123456789", ""), MaxTokens: verdictTokens,
	})
	if err != nil {
		return 0, fmt.Errorf("ask whether a finding is fixed: %w", err)
	}
	return meanGrade(answer{Text: got.Text, Probabilities: got.Probabilities})
}
