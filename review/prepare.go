package review

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"sotto/chunker"
	"sotto/models"
)

// A run is one review.
type run struct {
	Reviewer
	prompts      prompts
	counter      chunker.Counter
	source       chunker.Source
	index        Index
	investigator Investigator
	repository   string
	// budget is for the review's own policy; a file's may differ.
	budget budget
	jobs   []*job

	mu       sync.Mutex
	warnings []string
}

func (r *run) warn(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

// A job is one file of a run.
type job struct {
	*run
	// selected has all the lines that should be read, and file those within the limits.
	selected, file models.File
	policy         Policy
	report         models.FileReport

	// These are set if the file is to be read.
	author                  authorWords
	pullRequest             string
	title                   string
	suggests                bool
	system, examples, rules string
	budget                  budget
	calibration             Calibration
	diagnostics             []models.Diagnostic
	chunks                  []chunker.Chunk
	outcomes                []outcome
	pending                 int
}

func (j *job) mark(coverage models.Coverage, reason models.Reason, detail string) {
	j.report.Coverage, j.report.Reason, j.report.Detail = coverage, reason, detail
}

// prepare decides what will be read, and cuts it into chunks. It calls no model.
func prepare(ctx context.Context, in Input, counter chunker.Counter, window int) (*run, error) {
	r := &run{
		prompts: newPrompts(), counter: counter, source: in.Source, index: in.Index, investigator: in.Investigator,
		warnings: []string{},
	}
	sizes := map[string]int{}
	frame := func(p Policy) (system string, b budget, err error) {
		if err := p.Validate(); err != nil {
			return "", budget{}, fmt.Errorf("check the policy: %w", err)
		}
		system = r.prompts.system(p)
		if _, ok := sizes[system]; !ok {
			sizes[system] = counter.Count(system)
		}
		b, err = newBudget(window, sizes[system], p)
		return system, b, err
	}
	var err error
	if _, r.budget, err = frame(in.Policy); err != nil {
		return nil, err
	}
	r.repository = in.Repository
	pullRequests := map[authorWords]string{}

	examples := pickExamples(in.Lessons, in.Policy)
	rules := rulebook{target: in.Target, folders: map[string][]string{}}
	for _, j := range r.selectJobs(ctx, in) {
		if j.system, j.budget, err = frame(j.policy); err != nil {
			return nil, err
		}
		if j.rules, err = rules.layer(ctx, j.file.Path, j.policy.Instructions, counter, j.budget.rules); err != nil {
			return nil, err
		}
		if j.author = authorWordsFor(in, j.file); pullRequests[j.author] == "" {
			pullRequests[j.author] = pullRequestLayer(in, j.author, counter, r.budget.pullRequest)
		}
		j.pullRequest = pullRequests[j.author]
		j.examples = examplesLayer(examples, counter, j.budget.examples)
		j.diagnostics = slices.DeleteFunc(slices.Clone(in.Diagnostics), func(d models.Diagnostic) bool {
			return d.Path != j.file.Path
		})
		if err := j.split(ctx); err != nil {
			return nil, err
		}
	}
	if rules.cut {
		r.warn(fmt.Sprintf(
			"The repository's rules were cut to %d tokens. Put those that matter to a review first, in REVIEW.md.",
			r.budget.rules))
	}
	return r, nil
}

// Selections says which lines of each of the change's files a review reads, before any limit on its size.
func (in Input) Selections(ctx context.Context) []chunker.Selection {
	return chunker.Select(ctx, in.Change.Files, chunker.Rules{
		Source: in.Source, Target: in.Target, Only: in.Only,
		Ignore: func(path string) []string { return in.PolicyFor(path).Ignore },
	})
}

// selectJobs makes a job of each file, and returns those that will be read.
func (r *run) selectJobs(ctx context.Context, in Input) []*job {
	var edits, deletions []*job
	for i, s := range in.Selections(ctx) {
		j := &job{run: r, file: s.File, selected: s.File, policy: in.PolicyFor(s.File.Path)}
		j.report = models.FileReport{Path: s.File.Path, Status: in.Change.Files[i].Status}
		j.mark(s.Coverage, s.Reason, s.Detail)
		r.jobs = append(r.jobs, j)
		if s.Coverage == models.CoverageSkipped {
			continue
		}
		j.title, j.suggests = fileTitle(s.File), takesSuggestions(s.File)
		if s.Coverage == models.CoverageReviewed && hasInvalidText(s.File) {
			j.report.Detail = "some old lines are not UTF-8, so not all of their characters could be read"
		}
		if s.File.Status == models.StatusDeleted {
			deletions = append(deletions, j)
		} else {
			edits = append(edits, j)
		}
	}
	most := in.Policy.MaxChangedLines
	return append(r.limit(edits, most), r.limitDeletions(deletions, most > 0)...)
}

func (j *job) split(ctx context.Context) (err error) {
	opts := chunker.Options{Budget: j.budget.chunk, Counter: j.counter, Source: j.source}
	truncated := j.report.Reason == models.ReasonSizeLimit
	if truncated {
		opts.Source = nil // It would show the unread changes as old code.
	}
	if j.chunks, err = chunker.Split(ctx, j.file, opts); err != nil {
		return err
	}
	for i, c := range j.chunks {
		if truncated {
			j.chunks[i].Parts++
		} else if c.Shortened && j.file.Status != models.StatusDeleted {
			j.mark(models.CoveragePartial, models.ReasonLongLine, "a line was too long to read to its end")
		}
	}
	return nil
}
