package calibration

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sotto/review"
)

// Apply gives r what is stored about its model: the calibration that is valid for its models, prompts
// and levers, and TooWeak if the model is known to be too weak at the policy's threshold. Files whose
// paths have other levers or another threshold are treated in the same way, each by its own policy.
//
// The notices are for the operator. The error is for a file that this review depends on and that
// cannot be read; r is then unchanged.
func Apply(r *review.Reviewer, dataDir string, policy review.Policy) (notices []string, err error) {
	stored, err := loadHistory(dataDir, *r, policy)
	if err != nil {
		return nil, err
	}
	whole := stored.assess(policy)
	r.Calibration, r.TooWeak = whole.forReview()
	r.CalibrationFor = func(p review.Policy) (review.Calibration, string) { return stored.assess(p).forReview() }

	notices = whole.Unreadable
	if whole.Lapsed != "" {
		command := CalibrateCommand(r.Model, policy)
		notices = append(notices, fmt.Sprintf("%s; run `%s` with this review's settings", whole.Lapsed, command))
	}
	if whole.Weakness != "" {
		notices = append(notices, fmt.Sprintf(
			"%s is too weak at the threshold of %d, so its reviews are incomplete; %s",
			whole.Model, policy.MinConfidence, whole.Remedy))
	}
	return notices, nil
}

// An Assessment is what is known about a reviewer's model under one policy.
type Assessment struct {
	// Model is the model's name.
	Model string
	// Calibration is the valid one. If it is nil, Lapsed may say why a stored one is not used.
	Calibration *Calibration
	Lapsed      string
	// Weakness, unless empty, says how the model is known to be too weak, and Remedy what to do.
	Weakness, Remedy string
	// Unreadable has a message for each damaged file that this policy does not depend on.
	Unreadable []string
}

// Assess returns the assessment that Apply acts on, or the error that Apply would return.
func Assess(r review.Reviewer, dataDir string, policy review.Policy) (Assessment, error) {
	stored, err := loadHistory(dataDir, r, policy)
	if err != nil {
		return Assessment{}, err
	}
	return stored.assess(policy), nil
}

func (a Assessment) forReview() (c review.Calibration, tooWeak string) {
	if a.Calibration != nil {
		c = *a.Calibration
	}
	if a.Weakness != "" {
		tooWeak = fmt.Sprintf("The model %s is too weak to be relied on: %s.", a.Model, a.Weakness)
	}
	return c, tooWeak
}

// CalibrateCommand returns the command that calibrates a model for a policy.
func CalibrateCommand(model review.Model, policy review.Policy) string {
	command := "sotto eval --from-history --calibrate --prevalence 0.2 --model " + model.Info().Model
	// A label or a path can choose a preset, and the command would not see that.
	for _, name := range []string{"fast", "deep"} {
		preset, _ := review.Preset(name) // Both exist.
		preset.Categories, preset.Language, preset.Tone = policy.Categories, policy.Language, policy.Tone
		if maps.Equal(review.Levers(preset), review.Levers(policy)) {
			command += " --preset " + name
		}
	}
	return command
}

// A record is one stored test of a model: a calibration or, if that is nil, a trial.
type record struct {
	calibration *Calibration
	setup       Setup
	made        time.Time
	weakness    func(threshold int) string
}

// A history is all that is stored about one build of a reviewer's model, the newest first.
type history struct {
	reviewer   review.Reviewer
	records    []record
	unreadable []string
}

func loadHistory(dataDir string, r review.Reviewer, policy review.Policy) (history, error) {
	h := history{reviewer: r}
	if dataDir == "" {
		return h, nil
	}
	setup := SetupOf(r, policy)
	own, found, err := Load(dataDir, setup)
	if err != nil {
		return h, err
	}
	calibrations, damaged := loadAll(dataDir, setup.Model)
	for _, c := range calibrations {
		h.records = append(h.records, record{&c, c.Setup, c.Made, c.Weakness})
	}
	switch trial, ok, err := LoadTrial(dataDir, r.Model); {
	case ok:
		h.records = append(h.records, record{nil, trial.Setup, trial.Made, trial.Weakness})
	case err != nil && found && own.Setup.Prompts == setup.Prompts:
		damaged = append(damaged, err)
	case err != nil:
		return h, err
	}
	for _, err := range damaged {
		h.unreadable = append(h.unreadable, err.Error())
	}
	slices.SortStableFunc(h.records, func(a, b record) int { return b.made.Compare(a.made) })
	return h, nil
}

func (h history) assess(policy review.Policy) Assessment {
	model := h.reviewer.Model
	a := Assessment{Model: model.Info().Model, Unreadable: h.unreadable, Remedy: "use a larger model"}
	if len(h.records) == 0 {
		return a
	}
	setup := SetupOf(h.reviewer, policy)
	var lapsed *Calibration // the one with these levers, or else the newest
	for _, r := range h.records {
		sameLevers := len(setup.changedSince(r.setup)) == 0
		switch {
		case r.calibration == nil:
		case sameLevers && r.setup.Prompts == setup.Prompts:
			a.Calibration = r.calibration
			a.Weakness = r.weakness(policy.MinConfidence)
			return a
		case sameLevers || lapsed == nil:
			lapsed = r.calibration
		}
	}
	if lapsed != nil {
		why := "it was fitted on the prompts of another version of sotto"
		if changes := setup.changedSince(lapsed.Setup); len(changes) > 0 && lapsed.Setup.Levers != nil {
			why = strings.Join(changes, ", ")
		}
		a.Lapsed = fmt.Sprintf("the calibration of %s has lapsed and is not used, because %s", a.Model, why)
	}
	a.Weakness = h.lastWeakness(setup, policy.MinConfidence)
	a.Remedy += fmt.Sprintf(", or test this one again with `%s`", RetrialCommand(model))
	return a
}

// lastWeakness decides for a setup that has no valid calibration. The newest test counts, whatever its
// prompts and levers were, so that changing those does not turn a known weakness into passes. A good
// calibration under other levers does not clear a weakness that was seen under these; a new trial does.
func (h history) lastWeakness(setup Setup, threshold int) string {
	for _, r := range h.records {
		newest := r.made.Equal(h.records[0].made) // The first release's files have no date, and all count.
		sameLevers := len(setup.changedSince(r.setup)) == 0
		if weakness := r.weakness(threshold); weakness != "" && (newest || sameLevers) {
			return weakness
		}
		if sameLevers || r.calibration == nil {
			break
		}
	}
	return ""
}
