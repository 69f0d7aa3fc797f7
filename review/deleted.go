package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

// maxSearchedFiles is how many deleted files are searched for.
const maxSearchedFiles = 20

// warnOfRemainingUses names the code that still uses what a deleted file defined. The
// model may have seen only an outline of the file, and a few of those uses. It does not repeat what
// the check for broken references reports.
func (r *changeReview) warnOfRemainingUses(ctx context.Context) {
	reported := map[string]bool{}
	for _, f := range r.in.Proven {
		reported[f.Path] = reported[f.Path] || f.Source == models.SourceReferences
	}
	searched := 0
	for _, f := range r.files {
		if r.in.Index == nil || searched == maxSearchedFiles {
			return
		}
		skippedByPolicy := f.report.Coverage == models.CoverageSkipped && f.report.Reason != models.ReasonDeleted
		if f.file.Status != models.StatusDeleted || skippedByPolicy || reported[f.file.Path] ||
			!slices.Contains(f.policy.Context, models.RelationCallers) {
			continue
		}
		searched++
		var users []string
		for _, s := range f.related(ctx, f.selected.Hunks, models.RelationCallers) {
			if user := oneLine(s.Path); !reported[s.Path] && !slices.Contains(users, user) {
				users = append(users, user)
			}
		}
		if len(users) > 0 {
			r.warn(fmt.Sprintf("%s is deleted, but what it defined still seems to be used in %s.", oneLine(f.file.Path),
				strings.Join(users, ", ")))
		}
	}
}

// Deleted files have an allowance of their own, so that removing old code leaves
// max_changed_lines to the code that stays.
const (
	// deletedLines is shared among the deleted files, within the bounds for one.
	deletedLines                     = 2000
	minDeletedLines, maxDeletedLines = 20, 200
	maxDeletedFiles                  = deletedLines / minDeletedLines
)

// limitDeletions cuts each long deleted file down to an outline, and returns the
// files to read. If the review is limited, those are only the riskiest of very many.
func (r *changeReview) limitDeletions(files []*fileReview, limited bool) []*fileReview {
	if limited && len(files) > maxDeletedFiles {
		r.warn(fmt.Sprintf("This change deletes %d files, and only the riskiest %d were read. "+
			"Split it, or set max_changed_lines to 0.", len(files), maxDeletedFiles))
		// Nothing fails to build when configuration goes, so its loss is the easiest to miss.
		ranks := map[*fileReview]int{}
		for _, f := range files {
			ranks[f] = risk(f.file)
			if pathkind.Of(f.file.Path) == pathkind.Config {
				ranks[f] += 2
			}
		}
		slices.SortStableFunc(files, func(a, b *fileReview) int { return cmp.Compare(ranks[b], ranks[a]) })
		for _, f := range files[maxDeletedFiles:] {
			f.mark(models.CoverageSkipped, models.ReasonSizeLimit, "one of too many deleted files to read")
		}
		files = files[:maxDeletedFiles]
	}
	for _, f := range files {
		total := f.file.ChangedLines()
		f.file = chunker.Outline(f.file, min(max(deletedLines/len(files), minDeletedLines), maxDeletedLines))
		if shown := f.file.ChangedLines(); shown < total {
			f.report.Detail = fmt.Sprintf("deleted, and read as an outline of %d of its %d lines", shown, total)
		}
	}
	return files
}
