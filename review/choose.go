package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/models"
)

// choose sorts all that the chunks gave into inline comments, notes for the
// summary, and the rest.
func choose(all []models.Finding, in Input) (findings, notes, dropped []models.Finding) {
	findings, notes, dropped = []models.Finding{}, []models.Finding{}, []models.Finding{}
	var passed []models.Finding
	memory := newMemory(in.Lessons)
	for _, f := range all {
		switch policy := in.policyFor(f.Path); {
		case f.Reason != "":
		case f.Confidence < policy.MinConfidence:
			f.Reason, f.Detail = models.ReasonLowConfidence, fmt.Sprintf("it scored %d, under the threshold of %d", f.Confidence, policy.MinConfidence)
		case slices.ContainsFunc(policy.Allow, func(a Allowance) bool { return a.covers(f) }):
			f.Reason, f.Detail = models.ReasonAllowlisted, "it is listed as a known false alarm"
		case policy.Learn && memory.drops(&f):
		default:
			passed = append(passed, f)
			continue
		}
		dropped = append(dropped, f)
	}

	listed := func(f models.Finding) bool { return slices.Contains(in.policyFor(f.Path).Severity, f.Severity) }
	slices.SortStableFunc(passed, rank)
	// Those that can be comments come first, so that none is merged into a note.
	passed = slices.Concat(
		slices.DeleteFunc(slices.Clone(passed), func(f models.Finding) bool { return !listed(f) }),
		slices.DeleteFunc(passed, listed),
	)
	kept, merged := merge(passed)
	for _, f := range kept {
		switch most := in.Policy.MaxComments; {
		case !placed(f):
			f.Reason, f.Detail = models.ReasonUnanchored, "the model named no line of the change"
		case !listed(f):
			f.Reason, f.Detail = models.ReasonSeverity, fmt.Sprintf("%s findings are not posted inline", f.Severity)
		case slices.ContainsFunc(findings, func(other models.Finding) bool { return sameLines(other, f) }):
			f.Reason, f.Detail = models.ReasonCap, "these lines already have a comment"
		case most > 0 && len(findings) == most:
			f.Reason, f.Detail = models.ReasonCap, fmt.Sprintf("the review already has %s", count(most, "comment"))
		default:
			findings = append(findings, f)
			continue
		}
		notes = append(notes, f)
	}
	return findings, notes, append(dropped, merged...)
}

// rank puts the gravest first, and among those the surest.
func rank(a, b models.Finding) int {
	order := models.Severities()
	return cmp.Or(
		cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity)),
		cmp.Compare(b.Confidence, a.Confidence),
	)
}

func (a Allowance) covers(f models.Finding) bool {
	return (a.Path == "" || chunker.Match([]string{a.Path}, f.Path)) &&
		(a.Category == "" || a.Category == f.Category) &&
		(a.Fingerprint == "" || a.Fingerprint == f.Fingerprint) &&
		strings.Contains(strings.ToLower(f.Title+"\n"+f.Evidence), strings.ToLower(a.Text))
}
