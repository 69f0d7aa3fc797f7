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

// Recheck asks the judge about the earlier findings that a report does not plainly
// repeat. It marks the findings that reword one, and adds to the report's Fixed
// those whose defects are gone. Pass the result to [Conclude].
//
// A finding is fixed at a place if its file has left the change, or if the code
// has been edited and the judge, shown the code as it now stands, says that the
// defect is no longer there. Silence from the finder or the screen fixes nothing.
// If the judge cannot be asked, the finding stays open and the report has a gap.
func (r Reviewer) Recheck(ctx context.Context, report models.Report, in Input, earlier []Earlier) models.Report {
	w := r.rechecker(in)
	raised, dropped := reopen(report, in)
	report.Findings, report.Notes, report.Dropped = raised, nil, dropped
	w.markRewordings(ctx, in, raised, earlier)
	repeated := slices.Concat(matchEarlier(raised, earlier)...)
	failed := 0
	for i, e := range earlier {
		// Whoever resolved a thread may have fixed its defect or dismissed it. Only an edit there suggests a fix.
		edited := slices.ContainsFunc(e.Now, func(at FollowedPlace) bool { return !e.undisturbed(at) })
		if e.State != StateOpen && (e.State != StateResolved || !edited) || slices.Contains(repeated, &earlier[i]) {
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

// markRewordings sets Rewords in each finding that the judge takes for an earlier one.
// Without a clear answer the finding counts as new, since that hides nothing.
func (w *worker) markRewordings(ctx context.Context, in Input, raised []models.Finding, earlier []Earlier) {
	matches := matchEarlier(raised, earlier)
	repeated := slices.Concat(matches...)
	for i, f := range raised {
		if matches[i][0] != nil || w.weakness(in.PolicyFor(f.Path)) != "" {
			continue
		}
		for k, e := range earlier {
			if e.State == StateFixed || slices.Contains(repeated, &earlier[k]) || !mayBeRewording(f, e) {
				continue
			}
			code := fit(w.counter, quoted(f.Code), claimTokens)
			question := struct{ Code, First, Second string }{code, w.claimOf(e.Finding), w.claimOf(f)}
			if grade, err := w.grade(ctx, "same-defect", question); err == nil && grade >= leastProbable {
				raised[i].Rewords, repeated = e.ID, append(repeated, &earlier[k])
				break
			}
		}
	}
}

func (w *worker) claimOf(f models.Finding) string {
	return fit(w.counter, quoted(f.Title+"\n"+f.Evidence), claimTokens)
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
	return w.grade(ctx, "recheck", struct {
		Path, Claim string
		Line        int
		Excerpts    []string
	}{oneLine(at.Path), w.claimOf(e.Finding), at.StartLine, excerpts})
}

// grade asks the judge the question that a template makes of some data.
func (w *worker) grade(ctx context.Context, template string, data any) (float64, error) {
	got, err := cachedModel{w.Model, w}.Ask(ctx, inference.Request{
		System: w.prompts.text("recheck-system", nil), Prompt: w.prompts.text(template, data),
		Schema: json.RawMessage(gradeSchema), Choices: strings.Split("0123456789", ""), MaxTokens: verdictTokens,
	})
	if err != nil {
		return 0, fmt.Errorf("ask about an earlier finding: %w", err)
	}
	return meanGrade(answer{Text: got.Text, Probabilities: got.Probabilities})
}
