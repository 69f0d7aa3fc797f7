package eval

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sotto/inference"
	"sotto/internal/config"
	"sotto/internal/pipeline"
	"sotto/internal/source/syntax"
	"sotto/models"
	"sotto/review"
)

// An Arm is one configuration to measure: a model and a policy.
type Arm struct {
	Name     string
	Reviewer review.Reviewer
	// Policy returns the policy for a file or, given "", for a whole review.
	Policy func(path string) review.Policy
	// Baseline asks the model in the plain way, in place of the pipeline.
	Baseline bool
	// ChecksOnly runs the checks and no model. Reviewer is then zero.
	ChecksOnly bool
	// Analysers runs the static analysers too, in the sandbox unless Unconfined is set.
	Analysers, Unconfined bool
	// Prove lets proofs be run, in the same way, where the policy asks for them.
	Prove bool
	// Settings are for the checks.
	Settings config.Settings

	// parser is shared by the cases of a run, so that each grammar is loaded once.
	parser *syntax.Parser
}

// modelInfo is zero for an arm with no model.
func (a Arm) modelInfo() inference.Info {
	if a.ChecksOnly {
		return inference.Info{}
	}
	return a.Reviewer.Model.Info()
}

// withoutChecks returns an arm that measures the model alone.
func (a Arm) withoutChecks() Arm {
	policy := a.Policy
	a.Policy = func(path string) review.Policy {
		p := policy(path)
		p.Checks = review.Checks{}
		return p
	}
	return a
}

// A Runner runs cases.
type Runner struct {
	// Answers keeps every answer. Calibration reads each several times, so it should lose none: see [MemoryCache].
	Answers review.Cache
	// Progress, if set, is called as each case ends, by one goroutine at a time.
	Progress func(stage string, done, total int, last Result)
}

// A Result is what an arm made of one case.
type Result struct {
	ID       string `json:"id"`
	Language string `json:"language"`
	// Error says why the case failed. It then has no findings, so its defects are missed.
	Error string `json:"error"`
	// ProofError says why a proof could not be made, which does not fail the case.
	ProofError string `json:"proof_error,omitempty"`
	// Screen is the highest screen score of its chunks, or nil if any was not screened.
	Screen   *float64         `json:"screen"`
	Findings []models.Finding `json:"findings"`
	// Others are the notes and the dropped findings.
	Others  []models.Finding `json:"others"`
	Defects []DefectResult   `json:"defects"`
	Cost    Cost             `json:"cost"`

	// belowThreshold holds what a lower threshold would have made comments.
	belowThreshold []models.Finding
}

// run measures an arm on each case. Its error is the context's.
func (r Runner) run(ctx context.Context, arm Arm, cases []Case) ([]Result, error) {
	return r.runAll(ctx, arm.Name, cases, func(int) Arm { return arm })
}

func (r Runner) runAll(ctx context.Context, stage string, cases []Case, armFor func(i int) Arm) ([]Result, error) {
	results := make([]Result, len(cases))
	var group errgroup.Group
	var mu sync.Mutex
	done := 0
	parser := syntax.NewParser(armFor(0).Settings.CacheDir)
	group.SetLimit(max(1, armFor(0).modelInfo().Slots))
	for i, c := range cases {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			arm := armFor(i)
			arm.parser = parser
			results[i] = r.runCase(ctx, arm, c)
			mu.Lock()
			defer mu.Unlock()
			done++
			if r.Progress != nil && ctx.Err() == nil {
				r.Progress(stage, done, len(cases), results[i])
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	countFirstPrompts(results)
	return results, err
}

func (r Runner) runCase(ctx context.Context, arm Arm, c Case) Result {
	result := Result{ID: c.ID, Language: c.Language, Findings: []models.Finding{}, Others: []models.Finding{}}
	start := time.Now()
	report, err := r.reviewCase(ctx, arm, c, &result)
	result.Cost.OverviewTokens = report.Usage.OverviewTokens
	result.Cost.OwnSeconds = (time.Since(start) - result.Cost.waited).Seconds()
	if i := slices.IndexFunc(report.Files, func(f models.FileReport) bool {
		return f.Reason == models.ReasonModelError
	}); i >= 0 {
		result.Error = report.Files[i].Detail
	}
	if arm.ChecksOnly && !report.Complete {
		result.Error = strings.Join(slices.Concat(report.Gaps, report.Notices), " ")
	}
	if err != nil {
		result.Error = err.Error()
	}
	if result.Error == "" {
		result.Screen = highestScreen(report.Files)
		result.Findings = append(result.Findings, report.Findings...)
		result.Others = append(append(result.Others, report.Notes...), report.Dropped...)
	}
	for _, f := range result.Others {
		if f.Reason == models.ReasonLowConfidence && slices.Contains(arm.Policy(f.Path).Severity, f.Severity) {
			result.belowThreshold = append(result.belowThreshold, f)
		}
	}
	result.Defects = defectResults(c.Expected, result, report.Files)
	return result
}

func highestScreen(files []models.FileReport) (highest *float64) {
	for _, f := range files {
		switch {
		case f.Coverage == models.CoverageSkipped:
		case f.Screen == nil:
			return nil
		case highest == nil || *f.Screen > *highest:
			highest = f.Screen
		}
	}
	return highest
}

func (r Runner) reviewCase(ctx context.Context, arm Arm, c Case, into *Result) (models.Report, error) {
	cost := &into.Cost
	t, release, err := openTarget(ctx, arm, c)
	if err != nil {
		return models.Report{}, err
	}
	defer release()
	req := pipeline.Request{Settings: arm.Settings, Target: t, ChecksOnly: arm.ChecksOnly}
	if !arm.ChecksOnly {
		req.Reviewer = metered(arm.Reviewer, r.Answers, c.GitDir, cost)
		start, diff := time.Now(), c.Diff
		if diff == "" {
			if diff, err = t.Diff.PatchWithRenames(ctx); err != nil {
				return models.Report{}, err
			}
		}
		cost.DiffTokens = arm.Reviewer.Model.Count(diff)
		cost.waited += time.Since(start)
	}
	if arm.Baseline {
		t.MaskSecrets(ctx)
		return baseline(ctx, req.Reviewer.Model, t.Input)
	}
	if arm.Analysers {
		req.Commands, req.Unconfined = pipeline.RequireCommands, arm.Unconfined
		req.Settings.Commands = config.Commands{} // The operator's tests are those of some other repository.
	}
	result, err := pipeline.Run(ctx, req)
	if err == nil && arm.Prove {
		req.Settings, req.MayProve, req.Unconfined, req.TestRuns = arm.Settings, true, arm.Unconfined, r.Answers
		notices := len(result.Report.Notices)
		result, err = prove(ctx, req, c, result)
		into.ProofError = strings.Join(result.Report.Notices[notices:], " ")
	}
	return result.Report, err
}
