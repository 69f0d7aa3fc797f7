package review

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"sotto/inference"
	"sotto/models"
)

const (
	// overviewTokens is the room that an answer keeps for the overview.
	overviewTokens = 300
	// The most characters in its summary, and in each of its other parts.
	maxOverviewSummary, maxOverviewRemark = 500, 240
	// A change is trivial if it has at most trivialLines changed lines, or trivialFileLines in a single file.
	trivialLines, trivialFileLines = 10, 40
)

// A partOverview is the overview that came with one pack's findings.
type partOverview struct {
	models.Overview
	// outdated is true if some of what it describes has changed since.
	outdated bool
}

func overviewSchema() string {
	return object(
		member{"summary", textSchema(maxOverviewSummary)},
		member{"look_first", textSchema(maxOverviewRemark)},
		member{"unmentioned", textSchema(maxOverviewRemark)},
	)
}

func (r *changeReview) wantsOverview() bool {
	lines := 0
	for _, c := range r.allChunks {
		lines += changedLineCount(c.chunk)
	}
	trivial := lines <= trivialLines || lines <= trivialFileLines && len(filesOf(r.allChunks)) == 1
	return r.in.Policy.Overview && !trivial
}

// takeOverview keeps the overview in the finder's answer, if it has one.
func (p *packReview) takeOverview(answer string) {
	var whole struct{ Overview json.RawMessage }
	var overview models.Overview
	_, members, _ := strings.Cut(answer, "{") // Words or a fence may stand around the JSON.
	if json.NewDecoder(strings.NewReader("{"+members)).Decode(&whole) == nil &&
		json.Unmarshal(whole.Overview, &overview) == nil && overview.Summary != "" {
		p.overviews = []partOverview{{Overview: overview}}
		p.usage.OverviewTokens += min(p.usage.OutputTokens, p.counter.Count(string(whole.Overview)))
	}
}

// overview returns the overview of the change, or nil. Those of several packs are joined by one short
// call that shows no code. If that fails the review has no overview, and is no less complete.
func (r *changeReview) overview(ctx context.Context, packs []*packReview, via *caller) *models.Overview {
	var parts []partOverview
	for _, p := range packs {
		if len(p.overviews) == 0 && slices.ContainsFunc(p.members, func(c *chunkReview) bool { return !c.result.read }) {
			return nil // It would describe a part of the change as if that were all.
		}
		parts = append(parts, p.overviews...)
	}
	if len(parts) == 0 || !r.wantsOverview() {
		return nil
	}
	overview := parts[0].current()
	if len(parts) > 1 {
		answer, err := via.ask(ctx, r.Model, r.joinRequest(parts))
		via.usage.OverviewTokens = via.usage.OutputTokens
		if overview = (models.Overview{}); err != nil || json.Unmarshal([]byte(answer.Text), &overview) != nil {
			return nil
		}
	}
	overview.Summary = trimToSentence(oneLine(overview.Summary), maxOverviewSummary)
	overview.LookFirst = trimToSentence(oneLine(overview.LookFirst), maxOverviewRemark)
	overview.Unmentioned = trimToSentence(oneLine(overview.Unmentioned), maxOverviewRemark)
	if strings.TrimSpace(r.in.Change.Title+r.in.Change.Description) == "" {
		overview.Unmentioned = "" // With no description, all of the change would be.
	}
	if overview.Summary == "" {
		return nil
	}
	return &overview
}

// current returns as much of an overview as can be relied on.
func (o partOverview) current() models.Overview {
	if o.outdated {
		return models.Overview{Summary: o.Summary}
	}
	return o.Overview
}

func (r *changeReview) joinRequest(parts []partOverview) inference.Request {
	texts := make([]string, len(parts))
	for i, part := range parts {
		text, _ := json.Marshal(part.current()) // Strings always marshal.
		texts[i] = quoted(string(text))
	}
	title, description := r.in.Change.Title, r.in.Change.Description
	return inference.Request{
		System: promptText("overview-system", oneLine(r.in.Policy.Language)),
		Prompt: promptText("overview-join", map[string]string{
			"Description": fit(r.counter, quoted(title+"\n"+description), r.budget.pullRequest),
			"Parts":       joinNonEmpty(fitAll(r.counter, texts, r.budget.chunk), "\n"),
		}),
		Schema: []byte(overviewSchema()), MaxTokens: 2 * overviewTokens,
	}
}
