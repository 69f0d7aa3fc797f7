package doctor

import (
	"context"
	"fmt"
	"time"

	"sotto/internal/calibration"
)

// checkTrial reports how the model did on the built-in bugs. It runs a trial if none is stored for
// this build of the model and these prompts, unless a valid calibration makes that needless.
func (s reviewingModel) checkTrial(ctx context.Context) Check {
	model := s.reviewer.Model
	retry := "run `" + calibration.RetrialCommand(model) + "`"
	// A damaged trial is replaced here, and checkCalibration reports whatever is still unreadable after that.
	known, _ := s.assess()
	trial, stored, _ := calibration.LoadTrial(s.Settings.DataDir, model)

	switch {
	case known.Calibration != nil && !s.Retrial:
		return topicTrial.skipped("%s needs no trial, because it is calibrated", s.name())
	case s.Trial != nil && (s.Retrial || !stored || !trial.Current()):
		results, err := s.Trial(ctx, model)
		if err != nil {
			detail := fmt.Sprintf("the trial of %s did not finish, and was not kept: %v", s.name(), err)
			return topicTrial.warning(detail, "see the model server's log, then "+retry)
		}
		trial = calibration.NewTrial(model, results)
		if err := trial.Save(s.Settings.DataDir); err != nil {
			return s.unsavedTrial(trial, err)
		}
		known, _ = s.assess()
	case !stored:
		return topicTrial.skipped("%s has not been tried on the built-in bugs, so it may be too weak", s.name())
	}

	outcome := fmt.Sprintf("%s %s at the threshold of %d, on %s",
		s.name(), trial.Results.At(s.policy.MinConfidence), s.policy.MinConfidence, trial.Made.Format(time.DateOnly))
	switch weakness := trial.Weakness(s.policy.MinConfidence); {
	case weakness == "":
		return topicTrial.ok("%s", outcome)
	case known.Calibration == nil && known.Weakness == weakness:
		return s.tooWeak(topicTrial, weakness, known.Remedy)
	default:
		return topicTrial.skipped("%s, but reviews go by its calibration", outcome)
	}
}

// unsavedTrial reports a trial whose result could not be stored, so that reviews cannot use it.
func (s reviewingModel) unsavedTrial(trial calibration.Trial, err error) Check {
	detail, fix := splitAdvice(err.Error(), "set SOTTO_DATA_DIR to a folder that this user can write in")
	outcome := trial.Results.At(s.policy.MinConfidence).String()
	if trial.Weakness(s.policy.MinConfidence) != "" {
		outcome = "is too weak: it " + outcome
	}
	detail = fmt.Sprintf("%s %s, but reviews cannot take that into account: %s", s.name(), outcome, detail)
	return topicTrial.warning(detail, fix)
}
