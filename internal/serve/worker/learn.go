package worker

import (
	"cmp"
	"context"
	"time"

	"sotto/internal/feedback/learned"
	"sotto/internal/feedback/outcome"
	"sotto/models"
)

// learnFromIgnored takes in each "/sotto ignore" without waiting for the merge.
func (j *job) learnFromIgnored(ctx context.Context, ignored []models.Finding) error {
	lessons := make([]learned.Lesson, len(ignored))
	for i, f := range ignored {
		lessons[i] = learned.Lesson{
			Repository: j.name.Repository(), Pull: j.name.Ref.Number, Finding: f,
			Source: learned.Ignored, URL: cmp.Or(f.URL, j.pull.URL), Time: time.Now().UTC(),
		}.WithID()
	}
	return learned.Save(ctx, j.Store, lessons...)
}

// learnFromMerge does nothing in shadow mode, where no comment is this server's.
func (j *job) learnFromMerge(ctx context.Context, pull outcome.Pull) error {
	if j.Settings.Shadow {
		return nil
	}
	return learned.Save(ctx, j.Store, learned.FromMerge(pull)...)
}
