package worker

import (
	"cmp"
	"context"
	"time"

	"sotto/internal/feedback/learned"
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
	return j.learn(ctx, lessons)
}

// learn does nothing in shadow mode, where people have seen no comment of this server's.
func (j *job) learn(ctx context.Context, lessons []learned.Lesson) error {
	if j.Settings.Shadow {
		return nil
	}
	return learned.Save(ctx, j.Store, lessons...)
}
