package review

import (
	"context"
	"fmt"

	"sotto/chunker"
	"sotto/models"
)

// Plan shows what a review would send to a model with a window of that many
// tokens. It needs no model, and leaves the plan's Model empty. The error may be ErrWindow.
func Plan(ctx context.Context, in Input, counter chunker.Counter, window int) (models.Plan, error) {
	run, err := prepare(ctx, in, counter, window)
	if err != nil {
		return models.Plan{}, err
	}
	plan := models.Plan{
		Schema: models.SchemaVersion, Kind: "plan", Budget: run.budget.chunk, Warnings: run.warnings,
		Files: []models.PlannedFile{}, Chunks: []models.PlannedChunk{},
	}
	var files []models.FileReport
	read, tokens := 0, 0
	for i, j := range run.jobs {
		files = append(files, j.report)
		plan.Files = append(plan.Files, models.PlannedFile{FileReport: j.report, Added: in.Change.Files[i].Added()})
		plan.Budget = max(plan.Budget, j.budget.chunk)
		read += min(len(j.chunks), 1)
		for _, c := range j.chunks {
			plan.Chunks = append(plan.Chunks, models.PlannedChunk{
				Path: c.Path, Tokens: c.Tokens, Added: c.Added(), Text: c.Text(),
			})
			tokens += c.Tokens
		}
	}
	plan.Complete = complete(files)
	plan.Summary = nothingToReview(files)
	if read > 0 {
		plan.Summary = fmt.Sprintf("%s of %d would be read, in %s of about %d tokens in all.",
			count(read, "file"), len(files), count(len(plan.Chunks), "chunk"), tokens)
	}
	return plan, nil
}
