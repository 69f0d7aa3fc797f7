package eval

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"sotto/internal/estimate"
	"sotto/models"
)

// Figures sum up some results. An estimate is nil where there is nothing to base it on.
type Figures struct {
	Cases   int `json:"cases"`
	Failed  int `json:"failed"`
	Defects int `json:"defects"`
	Found   int `json:"found"`
	// Comments are the inline findings, and Right those that are matched with a defect.
	// OnDefect also counts each further comment on the same defect.
	Comments int `json:"comments"`
	OnDefect int `json:"on_defect"`
	Right    int `json:"right"`
	// Clean counts the clean cases that did not fail, and Flagged those that drew a comment.
	Clean   int `json:"clean"`
	Flagged int `json:"flagged"`
	// Graded counts the hits that the grader saw, and Described those that it agreed with.
	Graded    int `json:"graded"`
	Described int `json:"described"`

	Precision     *estimate.Estimate `json:"precision"`
	OnDefectRate  *estimate.Estimate `json:"on_defect_rate"`
	Recall        *estimate.Estimate `json:"recall"`
	F1            *estimate.Estimate `json:"f1"`
	FalseAlarms   *estimate.Estimate `json:"false_alarms"`
	DescribedRate *estimate.Estimate `json:"described_rate"`
	JudgeAUC      *estimate.Estimate `json:"judge_auc"`
	ScreenAUC     *estimate.Estimate `json:"screen_auc"`
	// Tokens and Seconds are means for a case, and the clean ones medians for a clean case.
	Tokens       *estimate.Estimate `json:"tokens"`
	Seconds      *estimate.Estimate `json:"seconds"`
	CleanTokens  *estimate.Estimate `json:"clean_tokens"`
	CleanSeconds *estimate.Estimate `json:"clean_seconds"`
	// OwnShare is the share of the time that was spent outside the model.
	OwnShare *estimate.Estimate `json:"own_share"`
	// CleanCost is what the clean cases cost together.
	CleanCost *TotalCost `json:"clean_cost"`
}

func (r Result) right(finding int) bool {
	return slices.ContainsFunc(r.Defects, func(f DefectResult) bool { return f.Finding == finding })
}

func (r Result) onDefect(f models.Finding) bool {
	return slices.ContainsFunc(r.Defects, func(d DefectResult) bool { return d.isCoveredBy(f) })
}

func (r Result) clean() bool { return len(r.Defects) == 0 && r.Error == "" }

func (r Result) seconds() float64 { return r.Cost.ModelSeconds + r.Cost.OwnSeconds }

// tally returns the counts and the rates, without the estimates that need resampling.
func tally(results []Result) Figures {
	f := Figures{Cases: len(results)}
	add := func(total *int, when bool) {
		if when {
			*total++
		}
	}
	for _, r := range results {
		add(&f.Failed, r.Error != "")
		add(&f.Clean, r.clean())
		add(&f.Flagged, r.clean() && len(r.Findings) > 0)
		for _, d := range r.Defects {
			f.Defects++
			add(&f.Found, d.Finding >= 0)
			add(&f.Graded, d.Described != nil)
			add(&f.Described, d.Described != nil && *d.Described)
		}
		for i, finding := range r.Findings {
			f.Comments++
			add(&f.OnDefect, r.onDefect(finding))
			add(&f.Right, r.right(i))
		}
	}
	f.Precision = estimate.Rate(f.Right, f.Comments)
	f.OnDefectRate = estimate.Rate(f.OnDefect, f.Comments)
	f.Recall = estimate.Rate(f.Found, f.Defects)
	f.FalseAlarms = estimate.Rate(f.Flagged, f.Clean)
	f.DescribedRate = estimate.Rate(f.Described, f.Graded)
	return f
}

func figures(results []Result) Figures {
	f := tally(results)
	f.F1 = estimate.Bootstrap(results, f1)
	f.JudgeAUC = estimate.Bootstrap(results, judgeAUC)
	f.ScreenAUC = estimate.Bootstrap(results, screenAUC)

	tokens := func(r Result) float64 { return float64(r.Cost.Tokens) }
	clean := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return !r.clean() })
	f.CleanCost = totalCost(clean)
	f.Tokens = estimate.Bootstrap(each(results, tokens), mean)
	f.Seconds = estimate.Bootstrap(each(results, Result.seconds), mean)
	f.CleanTokens = estimate.Bootstrap(each(clean, tokens), median)
	f.CleanSeconds = estimate.Bootstrap(each(clean, Result.seconds), median)
	f.OwnShare = estimate.Bootstrap(results, func(sample []Result) float64 {
		own := each(sample, func(r Result) float64 { return r.Cost.OwnSeconds })
		return mean(own) / mean(each(sample, Result.seconds))
	})
	return f
}

func each(results []Result, value func(Result) float64) []float64 {
	values := make([]float64, len(results))
	for i, r := range results {
		values[i] = value(r)
	}
	return values
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func median(values []float64) float64 { return estimate.Quantile(values, 0.5) }

func f1(results []Result) float64 {
	switch f := tally(results); {
	case f.Defects == 0:
		return math.NaN()
	case f.Found == 0:
		return 0
	default:
		return 2 * f.Precision.Value * f.Recall.Value / (f.Precision.Value + f.Recall.Value)
	}
}

// judgeAUC measures how well the judge's score tells findings on a defect from the others.
func judgeAUC(results []Result) float64 {
	var right, wrong []float64
	for _, r := range results {
		for _, f := range slices.Concat(r.Findings, r.Others) {
			switch {
			case f.Scores == nil:
			case r.onDefect(f):
				right = append(right, f.Scores.Judge)
			default:
				wrong = append(wrong, f.Scores.Judge)
			}
		}
	}
	return estimate.AUC(right, wrong)
}

// screenAUC measures how well the screen's score tells buggy cases from clean ones.
func screenAUC(results []Result) float64 {
	var buggy, clean []float64
	for _, r := range results {
		switch {
		case r.Screen == nil:
		case r.clean():
			clean = append(clean, *r.Screen)
		default:
			buggy = append(buggy, *r.Screen)
		}
	}
	return estimate.AUC(buggy, clean)
}

func byLanguage(results []Result) map[string]Figures {
	groups := map[string][]Result{}
	for _, r := range results {
		language := cmp.Or(strings.ToLower(strings.TrimSpace(r.Language)), "unknown")
		groups[language] = append(groups[language], r)
	}
	all := map[string]Figures{}
	for language, group := range groups {
		all[language] = figures(group)
	}
	return all
}

// A DefectCount says how many of some defects were found.
type DefectCount struct {
	Defects int `json:"defects"`
	Found   int `json:"found"`
}

// byNeeds counts the defects that say what they need.
func byNeeds(results []Result) map[string]DefectCount {
	all := map[string]DefectCount{}
	for _, r := range results {
		for _, d := range r.Defects {
			needs := strings.ToLower(strings.TrimSpace(d.Needs))
			if needs == "" {
				continue
			}
			count := all[needs]
			count.Defects++
			if d.Finding >= 0 {
				count.Found++
			}
			all[needs] = count
		}
	}
	return all
}

// bySource scores the results again for each source, as if only its comments had been made.
func bySource(results []Result) map[models.Source]Figures {
	sourceOf := func(f models.Finding) models.Source { return cmp.Or(f.Source, models.SourceModel) }
	all := map[models.Source]Figures{}
	for _, r := range results {
		for _, found := range r.Findings {
			if _, done := all[sourceOf(found)]; !done {
				all[sourceOf(found)] = tally(withFindings(results, func(r Result) []models.Finding {
					return slices.DeleteFunc(slices.Clone(r.Findings), func(f models.Finding) bool {
						return sourceOf(f) != sourceOf(found)
					})
				}))
			}
		}
	}
	return all
}

// withFindings returns the results as they would be if each had made other comments.
func withFindings(results []Result, comments func(Result) []models.Finding) []Result {
	changed := slices.Clone(results)
	for i, r := range changed {
		r.Findings = comments(r)
		defects := make([]Defect, len(r.Defects))
		for k, defect := range r.Defects {
			defects[k] = defect.Defect
		}
		r.Defects = defectResults(defects, r, nil)
		changed[i] = r
	}
	return changed
}

// A SweepPoint gives the rates that another threshold would have had.
type SweepPoint struct {
	Threshold   int                `json:"threshold"`
	Precision   *estimate.Estimate `json:"precision"`
	Recall      *estimate.Estimate `json:"recall"`
	FalseAlarms *estimate.Estimate `json:"false_alarms"`
}

// sweep scores the results again at other thresholds. Nothing else is redone: chunks that the screen skipped stay
// skipped, and findings that a lower threshold lets in are neither merged nor capped.
func sweep(results []Result) []SweepPoint {
	var points []SweepPoint
	for threshold := 5; threshold <= 100; threshold += 5 {
		f := tally(withFindings(results, func(r Result) []models.Finding {
			return slices.DeleteFunc(slices.Concat(r.Findings, r.belowThreshold), func(f models.Finding) bool {
				return f.Confidence < threshold
			})
		}))
		points = append(points, SweepPoint{threshold, f.Precision, f.Recall, f.FalseAlarms})
	}
	return points
}
