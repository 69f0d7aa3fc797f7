package review

import (
	"context"
	"fmt"
	"strings"

	"sotto/models"
)

// maxEvidenceTokens is the most that the judge is shown of the code that one claim depends on.
const maxEvidenceTokens = 1200

// A claim is a candidate as it is put to the judge.
type claim struct {
	*candidate
	// text states it, and question asks about it alone.
	text, question string
	// evidence is the code that it depends on.
	evidence []models.Snippet
	// key is that of its grade in the cache.
	key string
}

// newClaim words a candidate for the judge, and fetches what it depends on.
func (p *packReview) newClaim(ctx context.Context, cand *candidate) (claim, error) {
	facts, err := p.investigate(ctx, cand)
	if err != nil {
		return claim{}, err
	}
	part := func(text string) string {
		return fit(p.counter, quoted(strings.TrimSpace(text)), min(claimTokens, p.budget.answer/4))
	}
	before := strings.Join(cand.place.Before, "\n")
	words := struct {
		Placed                          bool
		Path, Code, Claim, Facts, Other string
	}{
		Placed: placed(cand.Finding), Path: pathText(cand.Path), Code: part(cand.Code),
		Claim: part(cand.Title + "\n" + cand.Evidence), Facts: facts,
	}
	if cand.place.Beside {
		words.Code = part("- " + strings.Join(cand.place.Before, "\n- "))
	}
	question := "judge"
	switch {
	case p.policy.Judge == judgeBefore && before != "" && !cand.place.Beside:
		question, words.Other = "judge-before", part(before)
	case p.policy.Judge == judgeFix && cand.Suggestion != "":
		question, words.Other = "judge-fix", part(cand.Suggestion)
	}
	c := claim{candidate: cand, text: promptText("claim", words), question: promptText(question, words)}
	c.evidence = p.lookUp(ctx, cand)
	c.key = digest(fmt.Sprintf("grade %q", []any{p.origin, p.policy.Judge, c.text, c.question, textsOf(c.evidence)}))
	return c, nil
}

// lookUp fetches the code that a candidate says it depends on. A failure is a warning.
func (p *packReview) lookUp(ctx context.Context, cand *candidate) []models.Snippet {
	if p.in.Lookup == nil {
		return nil
	}
	snippets, err := p.in.Lookup.Lookup(ctx, cand.Path, cand.StartLine, trimToSentence(cand.proposal.Needs, maxNeeds))
	if err != nil && ctx.Err() == nil {
		p.warn("The repository could not be searched for the code that a finding depends on, so it was judged without.")
	}
	return snippets
}

// evidenceSection shows, within limit, the code that some claims depend on and that the prompt lacks. The
// claims take turns, so that each gets its most useful snippet.
func (p *packReview) evidenceSection(claims []claim, limit int) string {
	limit = min(limit, maxEvidenceTokens*len(claims))
	w := p.newSnippetWriter(limit / min(len(claims)+1, 3))
	for rank, more := 0, true; more; rank++ {
		more = false
		for _, c := range claims {
			if rank < len(c.evidence) {
				w.add(c.evidence[rank], limit)
				more = true
			}
		}
	}
	return w.String()
}

// investigate lets the model look through the repository, if policy says so. It returns what the model found.
func (p *packReview) investigate(ctx context.Context, cand *candidate) (string, error) {
	// An investigation starts from the finding's lines.
	if !p.policy.Investigate || p.in.Investigator == nil || !placed(cand.Finding) ||
		cand.in.file.Status == models.StatusDeleted {
		return "", nil
	}
	seen, err := p.in.Investigator.Investigate(ctx, cachedModel{p.Model, &p.caller}, cand.Finding)
	if err != nil {
		return "", err
	}
	seen.Looks = append([]models.Look{}, seen.Looks...) // A report has no nil list.
	cand.Investigation = &seen
	if seen.Facts == "" {
		return "", nil
	}
	return fit(p.counter, quoted(seen.Facts), min(claimTokens, p.budget.answer/8)), nil
}
