package calibration

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"sotto/review"
)

const trialPrefix = "trial-"

// A Trial is how one build of a model did on a few built-in bugs and their clean twins. It is too
// small to fit a calibration to, but shows a model that cannot review. Its JSON is a stored format.
type Trial struct {
	Version int       `json:"version"`
	Setup   Setup     `json:"setup"`
	Made    time.Time `json:"made"`
	// Results hold the model's own, uncalibrated scores.
	Results Results `json:"results"`
}

// TrialPolicy is the policy of every trial: the default one. A repository's own could rule out the
// trial's bugs, as by looking for security holes alone, and so condemn a good model.
func TrialPolicy() review.Policy {
	p, _ := review.Preset("balanced") // That preset exists.
	return p
}

// NewTrial returns the record of a trial that a model has just had under TrialPolicy.
func NewTrial(model review.Model, results Results) Trial {
	setup := SetupOf(review.Reviewer{Model: model}, TrialPolicy())
	return Trial{Version: version, Setup: setup, Made: time.Now().UTC(), Results: results}
}

// Current reports whether the trial was made with the prompts of this version of sotto.
func (t Trial) Current() bool { return t.Setup.Prompts == review.PromptDigest(TrialPolicy()) }

func trialPath(dataDir, model string) string {
	return filepath.Join(Dir(dataDir), trialPrefix+fileName(model))
}

// LoadTrial returns the trial that is stored for this build of a model, if there is one.
func LoadTrial(dataDir string, model review.Model) (t Trial, ok bool, err error) {
	if dataDir == "" {
		return t, false, nil
	}
	path := trialPath(dataDir, identity(model))
	if ok, err = read(path, &t, &t.Version); err != nil {
		err = fmt.Errorf("read the model's trial %s: %w; run `%s`", path, err, RetrialCommand(model))
	}
	return t, ok, err
}

// Save stores t in place of any earlier trial of the same build.
func (t Trial) Save(dataDir string) error {
	if dataDir == "" {
		return errors.New("there is no home folder to keep the trial in; set SOTTO_DATA_DIR")
	}
	if err := writeJSON(trialPath(dataDir, t.Setup.Model), t); err != nil {
		return fmt.Errorf("store the trial: %w", err)
	}
	return nil
}

// RetrialCommand returns the command that gives a model a new trial.
func RetrialCommand(model review.Model) string {
	return "sotto doctor --retrial --model " + model.Info().Model
}
