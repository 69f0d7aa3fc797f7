package review

import (
	"cmp"
	"fmt"
	"slices"

	"sotto/chunker"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

// Deleted files have an allowance of their own, so that removing old code leaves
// max_changed_lines to the code that stays.
const (
	// deletedLines is shared among the deleted files, within the bounds for one.
	deletedLines                         = 2000
	fewestDeletedLines, mostDeletedLines = 20, 200
	mostDeletedFiles                     = deletedLines / fewestDeletedLines
)

// limitDeletions cuts each long deleted file down to an outline, and returns the
// jobs to read. If the review is limited, those are only the riskiest of very many.
func (r *run) limitDeletions(jobs []*job, limited bool) []*job {
	if limited && len(jobs) > mostDeletedFiles {
		r.warn(fmt.Sprintf("This change deletes %d files, and only the riskiest %d were read. "+
			"Split it, or set max_changed_lines to 0.",
			len(jobs), mostDeletedFiles))
		// Nothing fails to build when configuration goes, so its loss is the easiest to miss.
		ranks := map[*job]int{}
		for _, j := range jobs {
			if ranks[j] = risk(j.file); pathkind.Of(j.file.Path) == pathkind.Config {
				ranks[j] += 2
			}
		}
		slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(ranks[b], ranks[a]) })
		for _, j := range jobs[mostDeletedFiles:] {
			j.mark(models.CoverageSkipped, models.ReasonSizeLimit, "one of too many deleted files to read")
		}
		jobs = jobs[:mostDeletedFiles]
	}
	for _, j := range jobs {
		total := j.file.ChangedLines()
		j.file = chunker.Outline(j.file, min(max(deletedLines/len(jobs), fewestDeletedLines), mostDeletedLines))
		if shown := j.file.ChangedLines(); shown < total {
			j.report.Detail = fmt.Sprintf("deleted, and read as an outline of %d of its %d lines", shown, total)
		}
	}
	return jobs
}
