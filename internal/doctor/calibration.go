package doctor

import (
	"context"
	"fmt"

	"sotto/inference"
	"sotto/internal/calibration"
	"sotto/internal/config"
	"sotto/internal/pipeline/engine"
	"sotto/internal/render"
	"sotto/review"
)

// A reviewingModel is a model that reviews, with the policy that it reviews under.
type reviewingModel struct {
	Options
	reviewer review.Reviewer
	policy   review.Policy
}

// checkAbilities says what is known of how well the models review. It takes the model of the deep label first, so
// that the main one stays loaded. Broken names the models that would not run.
func checkAbilities(
	ctx context.Context, o Options, repository config.Repository,
	clients map[string]*inference.Client, broken map[string]bool,
) (checks []Check) {
	pullRequests := []config.Subject{{}}
	deep := config.Subject{Labels: []string{o.Settings.DeepLabel}}
	if o.Settings.For(deep).Model != o.Settings.Model {
		pullRequests = []config.Subject{deep, {}}
	}
	for _, pr := range pullRequests {
		settings := o.Settings.For(pr)
		reviewer, err := engine.Assemble(settings, func(name string) (review.Model, error) {
			if clients[name] == nil {
				return nil, fmt.Errorf("it cannot be looked up for %s until %s is found", settings.Model, name)
			}
			return clients[name], nil
		})
		if err != nil {
			checks = append(checks, topicCalibration.skipped("%v", err))
			continue
		}
		s := reviewingModel{o, reviewer, o.Settings.Policy(repository, pr, "")}
		if broken[settings.Model] {
			s.Trial = nil
		}
		trial := s.checkTrial(ctx)
		checks = append(append(checks, trial), s.checkCalibration(trial.tooWeak)...)
	}
	return checks
}

// name returns the name that the server gives. A llama-server uses its one model, whatever the settings say.
func (s reviewingModel) name() string { return s.reviewer.Model.Info().Model }

func (s reviewingModel) assess() (calibration.Assessment, error) {
	return calibration.Assess(s.reviewer, s.Settings.DataDir, s.policy)
}

// checkCalibration leaves out a weakness that the trial's check has already reported.
func (s reviewingModel) checkCalibration(weaknessReported bool) (checks []Check) {
	threshold := s.policy.MinConfidence
	calibrate := fmt.Sprintf("run `%s` in your repository", calibration.CalibrateCommand(s.reviewer.Model, s.policy))
	a, err := s.assess()
	if err != nil {
		return []Check{topicCalibration.badSetting(splitAdvice(err.Error(), calibrate))}
	}
	for _, message := range a.Unreadable {
		checks = append(checks, topicCalibration.warning(splitAdvice(message, "check the data folder's permissions")))
	}
	switch c := a.Calibration; {
	case a.Lapsed != "":
		checks = append(checks, topicCalibration.warning(a.Lapsed, calibrate))
	case c == nil:
		checks = append(checks, topicCalibration.warning(fmt.Sprintf(
			"%s is not calibrated, so a confidence of %d says little about how often it is right%s",
			s.name(), threshold, s.unusedScreenModel()), calibrate))
	case a.Weakness == "":
		checks = append(checks, topicCalibration.ok(
			"%s was calibrated on %s; its best confidence is %d and the threshold is %d",
			s.name(), render.Count(c.Cases, "case"), c.Best(), threshold))
	default:
		a.Weakness += fmt.Sprintf(" (its best confidence is %d)", c.Best())
	}
	if a.Weakness != "" && !weaknessReported {
		checks = append(checks, s.tooWeak(topicCalibration, a.Weakness, a.Remedy))
	}
	return checks
}

func (s reviewingModel) unusedScreenModel() string {
	if s.reviewer.ScreenModel == nil || !s.policy.Screen {
		return ""
	}
	return ", and screen_model is not used"
}

func (s reviewingModel) tooWeak(t topic, weakness, remedy string) Check {
	c := t.warning(fmt.Sprintf("%s is too weak at the threshold of %d, so its reviews are incomplete: %s",
		s.name(), s.policy.MinConfidence, weakness), remedy)
	c.tooWeak = true
	return c
}
