package worker

import (
	"context"
	"slices"

	"sotto/internal/feedback/measure"
	"sotto/internal/feedback/outcome"
	"sotto/internal/pipeline/target"
	"sotto/models"
)

// recordMerge stores what became of the comments on a merged pull request, once.
func (j *job) recordMerge(ctx context.Context) error {
	if !j.pull.Merged {
		return nil
	}
	if settled, err := j.Store.MergeHandled(ctx, j.name); settled || err != nil {
		return err
	}
	meter := measure.Meter{
		Client: j.at.Client, Driver: j.at.Driver, Login: j.login,
		CacheDir: target.Repositories(j.Settings), CAFile: j.Settings.CAFile,
	}
	pull, reviewed, err := meter.Measure(ctx, j.pull)
	if reviewed {
		err = j.keepOutcome(ctx, pull)
	}
	if err != nil {
		return err
	}
	if doubt := meter.Doubt(); doubt != nil {
		j.log.Warn("some of what people did with the comments was not counted", "error", doubt)
	}
	return j.Store.MarkMergeHandled(ctx, j.name)
}

func (j *job) keepOutcome(ctx context.Context, pull outcome.Pull) error {
	// After a rename the sweep finds recent merges again. They must not count
	// twice, nor teach what has been removed.
	if name, err := outcome.RecordedAs(ctx, j.Store, pull); err != nil || name != "" && name != pull.Repository {
		return err
	}
	for i := range pull.Comments {
		if err := j.restore(ctx, &pull.Comments[i]); err != nil {
			return err
		}
	}
	if err := outcome.Save(ctx, j.Store, pull); err != nil {
		return err
	}
	j.log.Info("recorded the merge", "comments", len(pull.Comments), "remarks", len(pull.Threads))
	return j.learnFromMerge(ctx, pull)
}

// restore takes a finding from its stored report, which has all that its comment leaves out.
func (j *job) restore(ctx context.Context, c *outcome.Comment) error {
	report, _, err := j.Store.Report(ctx, j.name, c.Commit)
	for _, f := range slices.Concat(report.Findings, report.Notes) {
		if posted := c.Finding; report.Model == c.Model && f.Fingerprint == posted.Fingerprint &&
			f.StartLine == posted.StartLine &&
			f.Category == posted.Category && f.Confidence == posted.Confidence {
			f.Reason, f.Detail, f.Investigation, f.AlsoAt = "", "", nil, append([]models.Place{}, f.AlsoAt...)
			f.Fails, f.URL = false, posted.URL
			c.Finding = f
			break
		}
	}
	return err
}
