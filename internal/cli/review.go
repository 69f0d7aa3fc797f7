package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sotto/inference"
	"sotto/internal/config"
	"sotto/internal/engine"
	"sotto/internal/evidence"
	"sotto/internal/forges"
	"sotto/internal/publish"
	"sotto/internal/render"
	"sotto/internal/target"
	"sotto/models"
	"sotto/review"
)

type reviewOptions struct {
	target                      string
	post, plan, staged, noCache bool
	run, noSandbox              bool
	format, failOn              string
	paths, lint                 []string
}

func (a *app) reviewCommand() *cobra.Command {
	var o reviewOptions
	cmd := &cobra.Command{
		Use:   "review [TARGET]",
		Short: "Review a pull request, a git range, a patch or your own work",
		Long: `Review a change and print what is worth reading.

TARGET is a pull request's URL, a git range, one commit, a patch file, or - for a patch
on standard input. Without one, it is this branch and its uncommitted work against the
default branch. In GitHub or Gitea Actions, --post finds the job's pull request by itself.

Exit codes: 0 complete; 1 a finding at or above --fail-on; 2 bad usage, settings or input;
3 incomplete, with what finished still reported.`,
		Example: `  sotto review
  sotto review --staged --fail-on major
  sotto review main..feature --path src/
  git diff | sotto review - --format json
  sotto review change.patch --plan
  sotto review https://github.com/team/app/pull/7 --post`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				if o.target = args[0]; o.target == "" {
					return usageErrorf("the target is empty, as from a variable that is not set; leave it out to review your own work")
				}
			}
			if err := o.check(); err != nil {
				return err
			}
			s, err := a.settings(cmd)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("model") {
				s.DeepModel = ""
			}
			if o.failOn != "" {
				if err := s.Set("review.fail_on", o.failOn); err != nil {
					return err
				}
			}
			return a.review(cmd.Context(), s, o)
		},
	}
	f := cmd.Flags()
	f.BoolVar(&o.post, "post", false, "Post the review to the pull request.")
	f.BoolVar(&o.plan, "plan", false, "Show what would be sent. Needs no model.")
	f.BoolVar(&o.staged, "staged", false, "Review what is staged for the next commit.")
	f.BoolVar(&o.noCache, "no-cache", false, "Neither use nor store cached answers.")
	f.BoolVar(&o.run, "run", false, "Also run the linter, and the tests for the changed files, in a sandbox.")
	f.BoolVar(&o.noSandbox, "no-sandbox", false, noSandboxHelp)
	f.StringVar(&o.format, "format", "text", "text, json, markdown or sarif.")
	f.StringVar(&o.failOn, "fail-on", "", "Exit with 1 if a finding has this `severity` or a graver one. With --post, fail the commit's status too.")
	f.StringArrayVar(&o.paths, "path", nil, "Review only this file, folder or `pattern`. May be repeated.")
	f.StringArrayVar(&o.lint, "lint", nil, "A `file` of linter results, as SARIF or \"file:line: message\". May be repeated.")
	settingFlags(f, "model", "context_window", "review.preset", "review.min_confidence", "review.severity")
	complete(cmd, "format", "text", "json", "markdown", "sarif")
	complete(cmd, "preset", "fast", "balanced", "deep")
	for _, flag := range []string{"fail-on", "severity"} {
		complete(cmd, flag, "blocker", "critical", "major", "minor", "info")
	}
	return cmd
}

func (o *reviewOptions) check() error {
	o.format = strings.ToLower(o.format)
	switch {
	case !slices.Contains([]string{"text", "json", "markdown", "sarif"}, o.format):
		return usageErrorf("--format: %q is not text, json, markdown or sarif", o.format)
	case o.plan && o.format == "sarif":
		return usageErrorf("a plan has no findings to write as SARIF; use --format text, json or markdown")
	case o.plan && o.run, o.noSandbox && !o.run:
		return usageErrorf("--no-sandbox needs --run, and --plan runs nothing")
	case o.plan && o.post:
		return usageErrorf("--plan posts nothing; leave out --post")
	case o.staged && (o.target != "" || o.post):
		return usageErrorf("--staged takes no target, and cannot be posted")
	case o.post && o.target != "" && !forges.IsURL(o.target):
		return usageErrorf("--post needs a pull request's URL as the target")
	case o.failOn == "":
		return nil
	}
	severity, err := models.ParseSeverity(o.failOn)
	if err != nil {
		return usageErrorf("--fail-on: %w", err)
	}
	o.failOn = string(severity)
	return nil
}

func (a *app) review(ctx context.Context, s config.Settings, o reviewOptions) error {
	at, err := a.pullRequestOf(s, o)
	if err != nil {
		return err
	}
	var login string
	if o.post { // A bad token should not be found out after an hour's work.
		if login, err = publish.Identify(ctx, at.Client, at.BotLogin); err != nil {
			return blameSettings(err)
		}
	}
	t, err := a.open(ctx, s, o, at)
	if err != nil {
		return blameSettings(err)
	}
	s = s.For(t.Subject)
	if err := a.recallLessons(ctx, s, t); err != nil {
		t.Close()
		return err
	}

	// The target is closed before anything is printed: a reader that hangs up, as
	// head does, ends the program on the spot.
	if o.plan {
		plan, err := review.Plan(ctx, t.Input, inference.NewEstimator(), s.ContextWindow)
		t.Close()
		if err != nil {
			return err
		}
		plan.Model = s.Model
		return a.printPlan(plan, o.format)
	}
	var report models.Report
	if o.post {
		report, err = a.reviewAndPost(ctx, s, t, o, poster{at, login})
	} else {
		report, err = a.report(ctx, s, t, o)
	}
	t.Close()
	if report.Kind == "" { // There is none. One that could not be posted is still printed.
		return err
	}
	if i := slices.IndexFunc(report.Files, func(f models.FileReport) bool { return f.Reason == models.ReasonModelError }); i >= 0 {
		a.say("%s", report.Files[i].Detail)
	}
	if err := errors.Join(a.printReport(report, o.format), err); err != nil {
		return err
	}
	return verdict(report, models.Severity(o.failOn))
}

func (a *app) report(ctx context.Context, s config.Settings, t *target.Target, o reviewOptions) (models.Report, error) {
	var warnings []string
	if o.run && t.Diff == nil {
		return models.Report{}, usageErrorf("--run needs commits or a work tree, and a patch has neither")
	} else if o.run {
		result, err := evidence.Run(ctx, t, s, o.noSandbox)
		if err != nil {
			return models.Report{}, offerNoSandbox(err)
		}
		warnings = append(result.Warnings, result.Gaps...)
	}
	report, err := a.askModel(ctx, s, t, o)
	report.Warnings = append(report.Warnings, warnings...)
	return report, err
}

func (a *app) askModel(ctx context.Context, s config.Settings, t *target.Target, o reviewOptions) (models.Report, error) {
	reviewer, absent := review.Reviewer{}, errors.New("an empty change needs no model")
	if len(t.Input.Change.Files) > 0 {
		reviewer, absent = engine.Reviewer(ctx, s)
	}
	if engine.Refused(absent) {
		return models.Report{}, absent
	} else if absent != nil {
		reviewer = engine.Absent(s, absent)
	} else if err := engine.Calibrate(&reviewer, s, t.Input.Policy); err != nil {
		return models.Report{}, usageError{err}
	}
	for _, warning := range reviewer.Model.Info().Warnings {
		a.say("%s", warning)
	}
	if answers := engine.Answers(s, "answers"); answers != nil && !o.noCache {
		reviewer.Cache = answers
		defer func() {
			if err := answers.Err(); err != nil {
				a.say("answers were not cached, so the next run will ask again: %v", err)
			}
		}()
	}
	if absent == nil {
		width, terminal := a.terminal(a.stderr)
		progress := render.NewProgress(a.stderr, terminal, width)
		defer progress.Close()
		reviewer.Progress = func(p review.Progress) { progress.Update(render.Step(p)) }
	}
	return reviewer.Review(ctx, t.Input)
}

func verdict(report models.Report, failOn models.Severity) error {
	switch {
	case !report.Complete:
		return exitIncomplete
	case slices.ContainsFunc(slices.Concat(report.Findings, report.Notes), func(f models.Finding) bool { return f.Severity.AtLeast(failOn) }):
		return exitFindings
	}
	return nil
}
