package doctor

import (
	"fmt"

	"sotto/inference"
	"sotto/internal/calibration"
	"sotto/internal/config"
	"sotto/models"
	"sotto/review"
)

// checkCalibrations covers the model that reviews, and the one that the deep label selects.
func checkCalibrations(s config.Settings, repository config.Repository, clients map[string]*inference.Client) []Check {
	checks := []Check{checkCalibration(s, s.Policy(repository, config.Subject{}, ""), clients)}
	deep := config.Subject{Labels: []string{s.DeepLabel}}
	if s.For(deep).Model != s.Model {
		checks = append(checks, checkCalibration(s.For(deep), s.Policy(repository, deep, ""), clients))
	}
	return checks
}

func checkCalibration(s config.Settings, policy review.Policy, clients map[string]*inference.Client) Check {
	screened := s.ScreenModel != "" && s.ScreenModel != s.Model
	if clients[s.Model] == nil || screened && clients[s.ScreenModel] == nil {
		return topicCalibration.skipped("it cannot be looked up for %s until the models are found", s.Model)
	}
	reviewer := review.Reviewer{Model: clients[s.Model]}
	if screened {
		reviewer.ScreenModel = clients[s.ScreenModel]
	}
	name := reviewer.Model.Info().Model // A llama-server uses its one model, whatever the settings name.
	c, ok, err := calibration.Load(s.DataDir, calibration.SetupOf(reviewer, policy))
	calibrate := fmt.Sprintf("run `sotto eval --from-history --calibrate --prevalence 0.2 --model %s` in your repository", name)
	if err != nil {
		return topicCalibration.misset(advice(err.Error(), calibrate))
	} else if !ok {
		return topicCalibration.warning(
			fmt.Sprintf("%s is not calibrated, so a confidence of %d says little about how often it is right", name, policy.MinConfidence), calibrate)
	}
	best := c.Best()
	if !policy.Screen {
		best = c.Confidence(models.Scores{Judge: 1})
	}
	if best < policy.MinConfidence {
		return topicCalibration.warning(
			fmt.Sprintf("%s is too weak: its best confidence is %d and the threshold is %d, so it will never comment", name, best, policy.MinConfidence),
			"use a larger model, or lower review.min_confidence and expect more false alarms")
	}
	return topicCalibration.ok("%s was calibrated on %s; its best confidence is %d and the threshold is %d", name, plural(c.Cases, "case"), best, policy.MinConfidence)
}
