package eval

import (
	"slices"

	"sotto/models"
)

// A DefectResult says whether an expected defect was found and, if not, where it was lost.
type DefectResult struct {
	Defect
	// Finding is the index of the finding that is on it, or -1.
	Finding int `json:"finding"`
	// LostAt names what lost a missed defect: "screen", "finder", "checks" if no model
	// ran, "failed", or the reason why a finding on it, or its file, was left out.
	LostAt string `json:"lost_at"`
	// Described is the grader's view of whether the finding is about this
	// defect, or nil if it was not asked.
	Described *bool `json:"described"`

	// screen is the screen's score for the defect's file, or nil if not all of that was screened.
	screen *float64
}

func (d Defect) at(p models.Place) bool {
	return p.Path == d.Path && p.StartLine <= d.EndLine && p.EndLine >= d.StartLine
}

func places(f models.Finding) []models.Place {
	return append([]models.Place{{Path: f.Path, StartLine: f.StartLine, EndLine: f.EndLine}}, f.AlsoAt...)
}

func (d Defect) isCoveredBy(f models.Finding) bool { return slices.ContainsFunc(places(f), d.at) }

// match returns the finding for each defect, or -1. It pairs as many as it can,
// with each defect and each place of a finding used once.
func match(defects []Defect, findings []models.Finding) []int {
	var candidates []models.Place
	var owner []int
	for i, f := range findings {
		for _, p := range places(f) {
			candidates = append(candidates, p)
			owner = append(owner, i)
		}
	}
	taken := slices.Repeat([]int{-1}, len(candidates))
	// assign finds a place for a defect, moving the defect that holds it to another if need be.
	var assign func(defect int, tried []bool) bool
	assign = func(defect int, tried []bool) bool {
		for s, place := range candidates {
			if tried[s] || !defects[defect].at(place) {
				continue
			}
			tried[s] = true
			if taken[s] < 0 || assign(taken[s], tried) {
				taken[s] = defect
				return true
			}
		}
		return false
	}
	for d := range defects {
		assign(d, make([]bool, len(candidates)))
	}
	matched := slices.Repeat([]int{-1}, len(defects))
	for s, d := range taken {
		if d >= 0 {
			matched[d] = owner[s]
		}
	}
	return matched
}

func defectResults(defects []Defect, r Result, files []models.FileReport) []DefectResult {
	all := []DefectResult{}
	for i, finding := range match(defects, r.Findings) {
		defect := DefectResult{Defect: defects[i], Finding: finding}
		if k := slices.IndexFunc(files, func(f models.FileReport) bool { return f.Path == defect.Path }); k >= 0 {
			defect.screen = files[k].Screen
		}
		if finding < 0 {
			defect.LostAt = lostAt(defects[i], r, files)
		}
		all = append(all, defect)
	}
	return all
}

func lostAt(d Defect, r Result, files []models.FileReport) string {
	if r.Error != "" {
		return "failed"
	}
	// If several findings on it were dropped, the one that reached the judge got furthest, and gives the reason.
	judged := func(f models.Finding) bool { return f.Scores != nil && d.isCoveredBy(f) }
	for _, on := range []func(models.Finding) bool{judged, d.isCoveredBy} {
		if i := slices.IndexFunc(r.Others, on); i >= 0 {
			return string(r.Others[i].Reason)
		}
	}
	switch i := slices.IndexFunc(files, func(f models.FileReport) bool { return f.Path == d.Path }); {
	case i < 0:
		return "not_in_diff"
	case files[i].Coverage == models.CoverageSkipped:
		return string(files[i].Reason)
	case files[i].Coverage == models.CoverageChecked:
		return "checks"
	case files[i].Coverage == models.CoverageScreened || !files[i].Examined:
		// A report does not say which of a file's chunks were cleared, so the screen gets the blame.
		return "screen"
	case slices.ContainsFunc(r.Others, func(f models.Finding) bool {
		return f.Path == d.Path && f.Reason == models.ReasonUnanchored
	}):
		return string(models.ReasonUnanchored)
	default:
		return "finder"
	}
}
