package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"sotto/internal/doctor"
	"sotto/internal/render"
)

func (a *app) doctorCommand() *cobra.Command {
	var format string
	var noLoad bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up and say how to mend it",
		Long: `Check git, the settings, the folders, each model on each server, the calibration and
the forges' tokens, and say which model suits this machine.

Each model is loaded and asked one short question, which shows whether it runs and whether
it spills out of the GPU. No code is sent, and nothing is posted.

Exit codes: 0 ready, with or without warnings; 2 a fault in the settings; 3 any other fault.`,
		Example: `  sotto doctor
  sotto doctor --model gemma4:26b --context-window 16384
  sotto doctor --no-load --format json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if format = strings.ToLower(format); format != "text" && format != "json" {
				return usageErrorf("--format: %q is not text or json", format)
			}
			ctx := cmd.Context()
			o := doctor.Options{Getenv: a.getenv, Dir: ".", Machine: doctor.ThisMachine(ctx)}
			o.Settings, o.SettingsErr = a.settings(cmd)
			if cmd.Flags().Changed("model") {
				o.Settings.DeepModel = ""
			}
			if !noLoad {
				o.Loading = func(model, server string) { a.say("loading %s at %s; --no-load skips this", model, server) }
			}
			report := doctor.Examine(ctx, o)
			if err := ctx.Err(); err != nil {
				return err
			}
			return a.printChecks(report, format)
		},
	}
	f := cmd.Flags()
	f.StringVar(&format, "format", "text", "text or json.")
	f.BoolVar(&noLoad, "no-load", false, "Load no model, so as not to disturb a busy server.")
	settingFlags(f, "model", "context_window", "review.preset", "review.min_confidence")
	complete(cmd, "format", "text", "json")
	complete(cmd, "preset", "fast", "balanced", "deep")
	return cmd
}

// printChecks prints a report, and returns its exit code.
func (a *app) printChecks(report doctor.Report, format string) (err error) {
	if format == "json" {
		err = render.JSON(a.stdout, report)
	} else {
		err = report.WriteText(a.stdout, a.textOptions())
	}
	switch {
	case err != nil || report.Healthy:
		return err
	case report.BadSettings():
		return exitUsage
	}
	return exitIncomplete
}
