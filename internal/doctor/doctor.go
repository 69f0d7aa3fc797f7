// Package doctor checks what a review depends on, and says how to fix what is
// wrong. It goes through the same code as a review, and sends none of the user's
// code. All that it leaves on disk is the result of a model's trial, what it learns
// of a server's memory, the index of the advisories, and the result of commands.setup.
package doctor

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"sotto/internal/calibration"
	"sotto/internal/config"
	"sotto/internal/pipeline/engine"
	"sotto/review"
)

const seeHelp = "; `sotto help settings` lists every key"

// Options say what to examine.
type Options struct {
	Settings config.Settings
	// SettingsErr is why the settings could not be loaded. With it, no server is called.
	SettingsErr error
	// Getenv reads the forges' variables.
	Getenv func(string) string
	// Dir is the working directory, which may be in a repository.
	Dir     string
	Machine engine.Machine
	// Loading is called before each model is loaded and asked a question, perhaps
	// from several goroutines. If it is nil, no model is loaded.
	Loading func(model, server string)
	// Trial has a model review the built-in bugs. If it is nil, only stored trials are reported.
	Trial func(context.Context, review.Model) (calibration.Results, error)
	// Testing is told of each step in running the repository's tests. If it is nil, none is run.
	Testing func(format string, args ...any)
	// Retrial asks for a trial even where one is stored, or the model is calibrated.
	Retrial bool
}

// Examine runs every check. If ctx ends meanwhile, the report means nothing.
func Examine(ctx context.Context, o Options) Report {
	checks := []Check{checkGit(ctx)}
	if o.SettingsErr != nil {
		for line := range strings.Lines(o.SettingsErr.Error()) {
			checks = append(checks, topicSettings.badSetting(splitAdvice(line, "correct it"+seeHelp)))
		}
		return newReport(append(checks,
			topicSettings.skipped("servers, models, forges and folders are checked once the settings load")))
	}
	if o.Settings.File == "" {
		checks = append(checks, topicSettings.ok("no sotto.yaml, so flags, variables and defaults apply"))
	} else {
		checks = append(checks, topicSettings.ok("read %s", o.Settings.File))
	}
	var repository config.Repository
	if checks[0].Status == OK {
		var found []Check
		repository, found = checkRepository(ctx, o.Dir)
		checks = slices.Concat(checks, found, checkAnalysers(ctx, o.Settings, o.Dir), checkTests(ctx, o, repository))
	}
	checks = append(checks, checkFolders(o.Settings)...)
	checks = append(checks, checkAdvisories(ctx, o.Settings, time.Now()))
	if _, err := o.Settings.HTTPClient(); err != nil {
		return newReport(append(checks,
			topicSettings.badSetting(splitAdvice(err.Error(), "set SOTTO_CA_FILE to a file of PEM certificates, or unset it")),
			topicSettings.skipped("servers, models and forges are checked once the certificates load")))
	}

	var forges []Check
	var group sync.WaitGroup
	group.Go(func() { forges = checkForges(ctx, o.Settings, o.Getenv) })
	models := checkModels(ctx, o, repository)
	group.Wait()
	return newReport(slices.Concat(checks, models, []Check{checkMachine(o.Machine, o.Settings)}, forges))
}

// inParallel calls f on all the items at once, so that their timeouts do not add up.
func inParallel[In, Out any](items []In, f func(In) Out) []Out {
	results := make([]Out, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { results[i] = f(item) })
	}
	group.Wait()
	return results
}
