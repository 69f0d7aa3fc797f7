package eval

import (
	"fmt"

	"sotto/internal/calibration"
	"sotto/models"
)

// A Report is the result of an evaluation. Its JSON is a contract.
type Report struct {
	Schema int `json:"schema"`
	// Kind is "eval".
	Kind string `json:"kind"`
	// Grader is the model that said which hits describe their defect, if any did.
	Grader string `json:"grader"`
	Runs   []Run  `json:"runs"`
}

// NewReport returns a report with no runs yet.
func NewReport() Report { return Report{Schema: 1, Kind: "eval", Runs: []Run{}} }

// A Run is one arm's part of a report.
type Run struct {
	Name      string `json:"name"`
	Model     string `json:"model"`
	Baseline  bool   `json:"baseline"`
	Threshold int    `json:"threshold"`
	// Calibration is "none", "stored", or "cross-validated" if it was fitted in this run.
	Calibration string   `json:"calibration"`
	Remarks     []string `json:"remarks"`

	Overall   Figures            `json:"overall"`
	Languages map[string]Figures `json:"languages"`
	// Sources gives, for the model and for each check that made a comment, the figures of its comments alone.
	Sources map[models.Source]Figures `json:"sources"`
	// Needs counts the defects by what a reviewer has to read to see them, where the cases say.
	Needs map[string]DefectCount `json:"needs"`
	// Proofs is nil unless findings were to be proved.
	Proofs *ProofCounts `json:"proofs,omitempty"`
	// Lost counts the missed defects by what lost them.
	Lost    map[string]int `json:"lost"`
	Sweep   []SweepPoint   `json:"sweep"`
	Results []Result       `json:"results"`

	fitted *calibration.Calibration
}

// summarise scores an arm's results. Fitted is the calibration that was made from them, or nil.
func summarise(arm Arm, results []Result, fitted *calibration.Calibration) Run {
	run := Run{
		Name: arm.Name, Model: arm.modelInfo().Model, Baseline: arm.Baseline, Calibration: "none",
		Remarks: []string{}, Sources: bySource(results), Needs: byNeeds(results),
		Overall: figures(results), Languages: byLanguage(results), Lost: map[string]int{}, Sweep: []SweepPoint{},
		Results: results, fitted: fitted,
	}
	for _, r := range results {
		for _, d := range r.Defects {
			if d.Finding < 0 {
				run.Lost[d.LostAt]++
			}
		}
	}
	if arm.Baseline {
		run.Threshold = baselineThreshold
	}
	if arm.Baseline || arm.ChecksOnly {
		return run
	}
	run.Threshold = arm.Policy("").MinConfidence
	run.Sweep = sweep(results)

	used, ok := arm.Reviewer.Calibration.(calibration.Calibration)
	switch {
	case fitted != nil && !run.reliable():
		run.Calibration = "cross-validated"
		return run
	case fitted != nil:
		used = *fitted
		run.Calibration = "cross-validated"
		run.remark("The figures are cross-validated in %d folds, with twins in the same fold.", folds)
	case ok:
		run.Calibration = "stored"
		run.remark("A stored calibration was used. If it was fitted to these cases, the figures flatter it.")
	default:
		run.remark("Scores are uncalibrated; --calibrate fits them to this model.")
		return run
	}
	origin := "as told"
	if used.OwnPrevalence {
		origin = "its cases' own share; --prevalence sets another"
	}
	run.remark("The calibration assumes that %.0f%% of changes are buggy (%s).", 100*used.Prevalence, origin)
	if arm.Policy("").Screen {
		run.remark("%s", screenRemark(used))
	}
	if weakness := used.Weakness(run.Threshold); weakness != "" {
		run.remark("This model is too weak at the threshold of %d, so its reviews are incomplete: %s. "+
			"Its best confidence is %d.", run.Threshold, weakness, used.Best())
	}
	return run
}

// screenRemark says whether a calibration lets the screen end a chunk's review, and why.
func screenRemark(c calibration.Calibration) string {
	loss := c.ScreenLoss
	switch {
	case c.ScreenCut > 0:
		return fmt.Sprintf("The screen may end a chunk's review: it lost %d of %d held-out bugs.", loss.Lost, loss.Bugs)
	case loss.Bugs < calibration.BugsToTrustScreen:
		return fmt.Sprintf("The screen will end no review: it saw %d bugs, and it takes at least %d to show that "+
			"it loses under 5%%.", loss.Bugs, calibration.BugsToTrustScreen)
	case loss.Safe():
		return "The screen will end no review: it cannot clear enough clean changes without losing bugs."
	default:
		return fmt.Sprintf("The screen will end no review: it lost %d of %d held-out bugs, which does not show that "+
			"it loses under 5%%.", loss.Lost, loss.Bugs)
	}
}

// reliable reports whether few enough cases failed to conclude anything about the model.
func (r Run) reliable() bool { return r.Overall.Failed*10 <= r.Overall.Cases }

func (r *Run) remark(format string, args ...any) {
	r.Remarks = append(r.Remarks, fmt.Sprintf(format, args...))
}
