package review

import (
	"context"
	"fmt"
	"slices"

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
// Where a test reproduced the finding and can be run again, it decides in place of the judge.
// If the judge cannot be asked, the finding stays open and the report has a gap.
// A Reviewer with no Model asks nothing, and settles only what needs no judge.
func (r Reviewer) Recheck(ctx context.Context, report models.Report, in Input, earlier []Earlier) models.Report {
	check := &rechecker{Reviewer: r, caller: caller{cache: r.Cache, repository: in.Repository}, in: in}
	raised, dropped := undoConclusion(report, in)
	report.Findings, report.Notes, report.Dropped = raised, nil, dropped
	check.markRewordings(ctx, raised, earlier)
	matches := matchEarlier(raised, earlier)
	repeated := slices.Concat(matches...)
	failed := 0
	for i, e := range earlier {
		// Whoever resolved a thread may have fixed its defect or dismissed it. Only an edit there suggests a fix.
		edited := slices.ContainsFunc(e.CurrentPlaces, func(at FollowedPlace) bool { return !e.unchangedAround(at) })
		if e.State != StateOpen && (e.State != StateResolved || !edited) {
			continue
		}
		proof := check.retest(ctx, e)
		fixed, err := proof.Is(models.ProofPassed), error(nil)
		if proof == nil && !slices.Contains(repeated, &earlier[i]) {
			fixed, err = check.isFixed(ctx, e)
		}
		// If the model says it again though the test now passes, that is only a note.
		if k := slices.IndexFunc(matches, func(m []*Earlier) bool { return m[0] == &earlier[i] }); fixed && k >= 0 {
			raised[k].Proof = proof
		}
		switch {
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
	report.Usage.Add(check.usage)
	report.Usage.WallSeconds = milliseconds(report.Usage.WallSeconds + check.usage.ModelSeconds)
	report.Usage.ModelSeconds = milliseconds(report.Usage.ModelSeconds)
	return report
}

// A rechecker is the state of one call of Recheck.
type rechecker struct {
	Reviewer
	caller
	in Input
}

// canJudge reports whether there is a model whose word on a file counts.
func (r *rechecker) canJudge(path string) bool {
	return r.Model != nil && r.weakness(r.in.PolicyFor(path)) == ""
}

// markRewordings sets Rewords in each finding that the judge takes for an earlier one.
// Without a clear answer the finding counts as new, since that hides nothing.
func (r *rechecker) markRewordings(ctx context.Context, raised []models.Finding, earlier []Earlier) {
	matches := matchEarlier(raised, earlier)
	repeated := slices.Concat(matches...)
	for i, f := range raised {
		if matches[i][0] != nil || !r.canJudge(f.Path) {
			continue
		}
		for k, e := range earlier {
			if e.State == StateFixed || slices.Contains(repeated, &earlier[k]) || !mayBeRewording(f, e) {
				continue
			}
			code := fit(r.Model, quoted(f.Code), claimTokens)
			question := struct{ Code, First, Second string }{code, r.claimOf(e.Finding), r.claimOf(f)}
			if grade, err := r.grade(ctx, "same-defect", question); err == nil && grade >= leastProbable {
				raised[i].Rewords = e.ID
				repeated = append(repeated, &earlier[k])
				break
			}
		}
	}
}

func (r *rechecker) claimOf(f models.Finding) string {
	return fit(r.Model, quoted(f.Title+"\n"+f.Evidence), claimTokens)
}

// isFixed reports whether a defect is gone from all of its places.
func (r *rechecker) isFixed(ctx context.Context, e Earlier) (bool, error) {
	in := r.in
	if e.Source.IsCheck() {
		return fixedByCheck(e, in), nil
	}
	for _, at := range e.CurrentPlaces {
		related := r.relatedEdits(ctx, e, at)
		if !in.inScope(at.Path) || !at.FileChanged && len(related) == 0 || !r.canJudge(at.Path) {
			return false, nil
		}
		if grade, err := r.stillThere(ctx, e, at, related); err != nil || grade >= cannotTell {
			return false, err
		}
	}
	return true, nil
}

// stillThere returns the judge's grade for whether a place still has its defect.
func (r *rechecker) stillThere(
	ctx context.Context,
	e Earlier,
	at FollowedPlace,
	related []models.File,
) (float64, error) {
	room := r.Model.Info().Window/2 - claimTokens
	own, err := r.excerptAround(ctx, e, at, room*3/4)
	if err != nil {
		return 0, err
	}
	excerpts := []string{own}
	room -= r.Model.Count(own)
	for _, file := range related {
		if text := excerptOfEdits(file); r.Model.Count(text) <= room {
			excerpts = append(excerpts, text)
			room -= r.Model.Count(text)
		}
	}
	return r.grade(ctx, "recheck", map[string]any{
		"Path": pathText(at.Path), "Claim": r.claimOf(e.Finding), "Line": at.StartLine, "Excerpts": excerpts,
	})
}

// grade asks the judge the question that a template makes of some data.
func (r *rechecker) grade(ctx context.Context, template string, data any) (float64, error) {
	req := gradeRequest(promptText(template, data))
	req.System = promptText("recheck-system", nil)
	answer, err := r.ask(ctx, r.Model, req)
	if err != nil {
		return 0, fmt.Errorf("ask about an earlier finding: %w", err)
	}
	return meanGrade(answer)
}
