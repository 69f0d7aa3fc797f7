package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/models"
)

// maxSearchedFiles is how many deleted files are searched for.
const maxSearchedFiles = 20

// warnOfRemainingUses names the code that still uses what a deleted file defined. The
// model may have seen only an outline of the file, and a few of those uses.
func (r *changeReview) warnOfRemainingUses(ctx context.Context) {
	searched := 0
	for _, f := range r.files {
		if r.in.Index == nil || searched == maxSearchedFiles {
			return
		}
		skippedByPolicy := f.report.Coverage == models.CoverageSkipped && f.report.Reason != models.ReasonDeleted
		if f.file.Status != models.StatusDeleted || skippedByPolicy ||
			!slices.Contains(f.policy.Context, models.RelationCallers) {
			continue
		}
		searched++
		var users []string
		for _, s := range f.related(ctx, f.selected.Hunks, models.RelationCallers) {
			if user := oneLine(s.Path); !slices.Contains(users, user) {
				users = append(users, user)
			}
		}
		if len(users) > 0 {
			r.warn(fmt.Sprintf("%s is deleted, but what it defined still seems to be used in %s.", oneLine(f.file.Path),
				strings.Join(users, ", ")))
		}
	}
}
