package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/models"
)

// maxDeletedFiles is how many deleted files are searched for.
const maxDeletedFiles = 20

// warnOfOrphans names the code that still uses what a deleted file defined. The
// model may have seen only an outline of the file, and a few of those uses.
func (r *run) warnOfOrphans(ctx context.Context) {
	searched := 0
	for _, j := range r.jobs {
		if r.index == nil || searched == maxDeletedFiles {
			return
		}
		skippedByPolicy := j.report.Coverage == models.CoverageSkipped && j.report.Reason != models.ReasonDeleted
		if j.file.Status != models.StatusDeleted || skippedByPolicy ||
			!slices.Contains(j.policy.Context, models.RelationCallers) {
			continue
		}
		searched++
		var users []string
		for _, s := range j.related(ctx, j.selected.Hunks, models.RelationCallers) {
			if user := oneLine(s.Path); !slices.Contains(users, user) {
				users = append(users, user)
			}
		}
		if len(users) > 0 {
			r.warn(fmt.Sprintf("%s is deleted, but what it defined still seems to be used in %s.", oneLine(j.file.Path),
				strings.Join(users, ", ")))
		}
	}
}
