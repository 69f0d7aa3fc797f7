package review

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"sotto/models"
)

// A Reviewer reviews changes with a model. Only Model is needed. It may run
// several reviews at once.
type Reviewer struct {
	Model Model
	// ScreenModel, usually a smaller one, takes the screen over from Model.
	ScreenModel Model
	// Voters also run the finder, each with one vote. Model is the judge.
	Voters      []Model
	Cache       Cache
	Calibration Calibration
	// TooWeak, unless empty, is a sentence that says how the model is known to be
	// too weak to review. Its reviews are then incomplete.
	TooWeak string
	// CalibrationFor, if set, returns the Calibration and TooWeak that hold under one
	// file's policy, whose levers or threshold may differ from the review's.
	CalibrationFor func(Policy) (c Calibration, tooWeak string)
	// Progress is called as the work goes on, never twice at once.
	Progress func(Progress)
}

// Review reports on a change. When the model fails, or ctx ends while the model
// is at work, there is no error: the report holds what finished and is not
// Complete. An error means that the review could not start, and may be ErrWindow.
func (r Reviewer) Review(ctx context.Context, in Input) (models.Report, error) {
	start := time.Now()
	if r.Model == nil {
		return models.Report{}, errors.New("a review needs a model")
	}
	info := r.Model.Info()
	window := info.Window
	for _, voter := range r.Voters {
		window = min(window, voter.Info().Window)
	}
	review, err := prepare(ctx, in, r.Model, window)
	if err != nil {
		return models.Report{}, err
	}
	review.Reviewer = r

	report := newReport()
	report.Model = info.Model
	report.Calibrated = r.Calibration != nil
	work := schedule{changeReview: review, slots: max(info.Slots, 1)}
	packs := work.reviewChunks(ctx)
	var read []models.Finding
	for _, p := range packs {
		read = append(read, p.findings...)
	}
	// The findings are put in the order of their files, which does not depend on what was cached.
	found, inFile := slices.Clone(proven(in)), byPath(read, func(f models.Finding) string { return f.Path })
	for _, f := range review.files {
		report.Files, found = append(report.Files, f.report), append(found, inFile[f.file.Path]...)
		delete(inFile, f.file.Path)
	}
	report.Findings, report.Dropped = filter(found, in)
	via := review.newCaller()
	report.Overview = review.overview(ctx, packs, &via)
	report.Usage = work.usage
	report.Usage.Add(via.usage)
	review.warnOfRemainingUses(ctx)
	report.Warnings = review.warnings
	anyRead := slices.ContainsFunc(review.allChunks, func(c *chunkReview) bool { return c.result.read })
	if weakness := r.weakness(in.Policy); anyRead && weakness != "" {
		report.Gaps = append(report.Gaps, weakness)
	}
	report.Usage.ModelSeconds = milliseconds(report.Usage.ModelSeconds)
	report.Usage.WallSeconds = milliseconds(time.Since(start).Seconds())
	return Conclude(report, in, nil), nil
}

// newReport returns a report with no nil list.
func newReport() models.Report {
	return models.Report{
		Schema: models.SchemaVersion, Kind: "report",
		Gaps: []string{}, Warnings: []string{}, Notices: []string{}, Files: []models.FileReport{},
		Findings: []models.Finding{}, Notes: []models.Finding{}, Earlier: []models.Finding{},
		Fixed: []models.Finding{}, Dropped: []models.Finding{},
	}
}

// weakness says how the model is known to be too weak under a policy, or returns "".
func (r Reviewer) weakness(p Policy) string {
	if r.CalibrationFor != nil {
		r.Calibration, r.TooWeak = r.CalibrationFor(p)
	}
	if r.TooWeak == "" && r.maxConfidence(p) < p.MinConfidence {
		return "The model is too weak: none of its findings could be trusted enough to show."
	}
	return r.TooWeak
}

// maxConfidence returns the confidence of a finding that has perfect scores.
func (r Reviewer) maxConfidence(p Policy) int {
	if r.Calibration == nil {
		return 100
	}
	scores := models.Scores{Judge: 1}
	if p.Screen {
		scores.Screen = new(1.0)
	}
	return r.Calibration.Confidence(scores)
}

func milliseconds(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }
