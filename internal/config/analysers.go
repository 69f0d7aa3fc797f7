package config

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sotto/models"
	"sotto/review"
)

// An Analyser is one row of the table of static analysers. docs/using/analysers.md explains each key.
type Analyser struct {
	Name string `yaml:"name"`
	// Enabled is nil unless the row sets it.
	Enabled *bool `yaml:"enabled"`
	// Programs must all be on PATH for the row to run. Without any, Name is the program.
	Programs []string `yaml:"programs"`
	// Install is a shell line that doctor suggests.
	Install string `yaml:"install"`

	// Files are patterns for paths. Interpreters select scripts with no extension by their #! line.
	Files        []string `yaml:"files"`
	Interpreters []string `yaml:"interpreters"`
	// Project names the file that marks a project's folder, such as go.mod. With it, the analyser sees the whole
	// repository, runs in that folder, and is given folders in place of files.
	Project string `yaml:"project"`
	// Settings name the analyser's own settings files, which are taken from the target branch.
	Settings []string `yaml:"settings"`
	// Suppression is a regular expression for a comment that silences the analyser.
	Suppression string `yaml:"suppression"`

	// Command is a shell script. It gets the paths as "$@", and the rules' IDs in $RULES.
	Command string `yaml:"command"`
	// ExitCodes are those of a run that worked. Without any, they are 0 and 1.
	ExitCodes []int `yaml:"exit_codes"`
	// Pattern is a regular expression for one line of the output. Without it, the output is SARIF.
	Pattern string `yaml:"pattern"`
	// Skipped is a regular expression for a message which says that some code could not be analysed here.
	Skipped string `yaml:"skipped"`

	Rules []AnalyserRule `yaml:"rules"`
}

// An AnalyserRule says what some of an analyser's results mean. The first that matches a result applies.
type AnalyserRule struct {
	// IDs may use * for any text. Message and Code, if set, are regular expressions that the result's message and
	// its first line of code must match too.
	IDs      []string        `yaml:"ids"`
	Message  string          `yaml:"message"`
	Code     string          `yaml:"code"`
	Severity models.Severity `yaml:"severity"`
	Category string          `yaml:"category"`
	// SkipTests is for rules that describe nothing wrong in a test, such as turning off the check of a certificate.
	SkipTests bool `yaml:"skip_tests"`
	// Fatal marks results after which the analyser gives up on the code. They need no severity.
	Fatal bool `yaml:"fatal"`
}

// IsOff reports whether the row turns its analyser off.
func (a Analyser) IsOff() bool { return a.Enabled != nil && !*a.Enabled }

// ReadAnalysers reads a file that has only the key "analysers", as Load would.
func ReadAnalysers(name string, data []byte) ([]Analyser, error) {
	var file struct {
		Analysers []Analyser `yaml:"analysers"`
	}
	if err := readDocument(name, data, func(key string, value *yaml.Node) error {
		return assign(&file, key, value)
	}); err != nil {
		return nil, err
	}
	return file.Analysers, checkAnalysers(file.Analysers)
}

func checkAnalysers(rows []Analyser) error {
	for i, row := range rows {
		switch {
		case row.Name == "":
			return errors.New("analysers: each row needs a name")
		case slices.ContainsFunc(rows[:i], func(a Analyser) bool { return strings.EqualFold(a.Name, row.Name) }):
			return fmt.Errorf("analysers: two rows are named %s", row.Name)
		case row.IsOff():
			continue
		}
		if err := row.check(); err != nil {
			return fmt.Errorf("analysers: %s: %w", row.Name, err)
		}
	}
	return nil
}

func (a Analyser) check() error {
	isPath := func(name string) bool { return strings.ContainsAny(name, `/\`) || name == "." || name == ".." }
	switch {
	case len(a.Files)+len(a.Interpreters) == 0, a.Command == "", len(a.Rules) == 0:
		return errors.New("a row needs files, a command and rules, even if it replaces a built-in one")
	case isPath(a.Project), slices.ContainsFunc(a.Settings, isPath):
		return errors.New("project and settings take the names of files, without a folder")
	}
	errs := []error{
		checkPatterns("files", a.Files), checkRegexp("suppression", a.Suppression), checkRegexp("skipped", a.Skipped),
		checkLinePattern(a.Pattern),
	}
	for _, rule := range a.Rules {
		errs = append(errs, rule.check())
	}
	return errors.Join(errs...)
}

func (r AnalyserRule) check() error {
	if len(r.IDs) == 0 {
		return errors.New(`a rule needs ids; write ["*"] for all`)
	}
	for _, id := range r.IDs {
		if _, err := path.Match(id, ""); err != nil {
			return fmt.Errorf("ids: %q is not a valid pattern", id)
		}
	}
	err := errors.Join(checkRegexp("message", r.Message), checkRegexp("code", r.Code))
	if err != nil || r.Fatal && r.Severity == "" {
		return err
	}
	if r.Severity == "" || r.Category == "" {
		return errors.New("a rule needs a severity and a category")
	}
	policy, _ := review.Preset(defaultPreset)
	policy.Severity, policy.Categories = []models.Severity{r.Severity}, []string{r.Category}
	return policy.Validate()
}

func checkRegexp(key, expression string) error {
	if _, err := regexp.Compile(expression); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

func checkLinePattern(expression string) error {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return fmt.Errorf("pattern: %w", err)
	}
	has := func(group string) bool { return pattern.SubexpIndex(group) > 0 }
	if expression == "" || has("file") && has("message") && (has("line") || has("line0")) {
		return nil
	}
	return errors.New("pattern: give it the groups (?P<file>...), (?P<line>...) and (?P<message>...)")
}
