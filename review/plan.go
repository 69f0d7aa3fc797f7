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
	review, err := prepare(ctx, in, counter, window)
	if err != nil {
		return models.Plan{}, err
	}
	plan := models.Plan{
		Schema: models.SchemaVersion, Kind: "plan", Budget: review.budget.chunk, Warnings: review.warnings,
		Files: []models.PlannedFile{}, Chunks: []models.PlannedChunk{},
	}
	var files []models.FileReport
	read, tokens := 0, 0
	for i, f := range review.files {
		files = append(files, f.report)
		plan.Files = append(plan.Files, models.PlannedFile{FileReport: f.report, Added: in.Change.Files[i].Added()})
		plan.Budget = max(plan.Budget, f.budget.chunk)
		read += min(len(f.chunks), 1)
		for _, c := range f.chunks {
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
