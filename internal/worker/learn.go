package worker

import (
	"context"
	"slices"
	"time"

	"sotto/internal/learned"
	"sotto/internal/outcome"
	"sotto/internal/publish"
	"sotto/internal/target"
)

// recallLessons gives a review what its repository's other pull requests taught.
// What was ignored in its own is read from the comments, when it is posted.
func (j *job) recallLessons(ctx context.Context, t *target.Target) error {
	lessons, err := j.Store.Lessons(ctx, j.name.Repository())
	t.Input.Lessons = learned.ForReview(slices.DeleteFunc(lessons, func(l learned.Lesson) bool { return l.Pull == j.name.Ref.Number }))
	return err
}

// learnFromPost takes in each "/sotto ignore" without waiting for the merge.
func (j *job) learnFromPost(ctx context.Context, result publish.Result) error {
	lessons := make([]learned.Lesson, len(result.Ignored))
	for i, ignored := range result.Ignored {
		lessons[i] = learned.Lesson{
			Repository: j.name.Repository(), Pull: j.name.Ref.Number, Finding: ignored.Finding,
			Source: learned.Ignored, URL: ignored.URL, Time: time.Now().UTC(),
		}.Named()
	}
	return j.Store.Learn(ctx, lessons...)
}

// learnFromMerge does nothing in shadow mode, where no comment is this server's.
func (j *job) learnFromMerge(ctx context.Context, pull outcome.Pull) error {
	if j.Settings.Shadow {
		return nil
	}
	return j.Store.Learn(ctx, learned.FromMerge(pull)...)
}
