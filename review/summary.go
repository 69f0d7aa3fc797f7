package review

import (
	"fmt"
	"slices"
	"strings"

	"sotto/models"
)

func complete(files []models.FileReport) bool {
	return !slices.ContainsFunc(files, func(f models.FileReport) bool { return !f.Complete() })
}

// reportSummary never lets a failure, or a weak model's silence, read as a clean result.
func reportSummary(r models.Report, weak bool) string {
	read, unread := 0, 0
	for _, f := range r.Files {
		if f.Coverage == models.CoverageReviewed {
			read++
		} else if !f.Complete() {
			unread++
		}
	}
	if read+unread == 0 {
		return nothingToReview(r.Files)
	}
	found := count(len(r.Findings), "finding")
	if len(r.Notes) > 0 {
		found += " and " + count(len(r.Notes), "note")
	}
	silent := len(r.Findings)+len(r.Notes) == 0
	var sentences []string
	if unread > 0 {
		sentences = append(sentences, fmt.Sprintf("Incomplete review: %d of %s could not be read in full.", unread, count(read+unread, "file")))
	}
	switch {
	case silent && weak:
		sentences = append(sentences, "No verdict: the model is too weak to reach the threshold.")
	case silent && unread > 0:
	case silent:
		sentences = append(sentences, "No findings in "+count(read, "file")+".")
	case unread > 0:
		sentences = append(sentences, found+" in what was read.")
	default:
		sentences = append(sentences, found+" in "+count(read, "file")+".")
	}
	if n := len(slices.DeleteFunc(slices.Clone(r.Dropped), func(f models.Finding) bool { return f.Reason != models.ReasonLearned })); n > 0 {
		sentences = append(sentences, fmt.Sprintf("Rejected before, and not shown: %d.", n))
	}
	if !r.Calibrated {
		sentences = append(sentences, "Scores are uncalibrated.")
	}
	return strings.Join(sentences, " ")
}

func nothingToReview(files []models.FileReport) string {
	if len(files) == 0 {
		return "There is nothing to review: the change is empty."
	}
	return "There is nothing to review: " + count(len(files), "file") + " skipped."
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
