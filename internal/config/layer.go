package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"sotto/chunker"
	"sotto/review"
)

// A layer is some keys of review policy, and the condition for applying them.
type layer struct {
	when    condition
	preset  string
	entries []entry
}

type entry struct {
	key   string
	value *yaml.Node
}

// A condition holds if each of its parts that is set does.
type condition struct {
	Paths    []string `yaml:"paths"`
	Authors  []string `yaml:"authors"`
	Labels   []string `yaml:"labels"`
	Newcomer *bool    `yaml:"newcomer"`
}

func (c condition) holds(s Subject, path string) bool {
	return (len(c.Paths) == 0 || path != "" && chunker.Match(c.Paths, path)) &&
		(len(c.Authors) == 0 || overlap(c.Authors, s.Author)) &&
		(len(c.Labels) == 0 || overlap(c.Labels, s.Labels...)) &&
		(c.Newcomer == nil || s.Newcomer != nil && s.Newcomer() == *c.Newcomer)
}

func overlap(wanted []string, names ...string) bool {
	return slices.ContainsFunc(wanted, func(w string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return strings.EqualFold(strings.TrimPrefix(w, "@"), strings.TrimPrefix(name, "@"))
		})
	})
}

// set checks a key and its value, and adds them.
func (l *layer) set(key string, value *yaml.Node, callersKeys ...string) error {
	var trial struct {
		Preset string `yaml:"preset"`
		review.Policy
	}
	trial.Policy, _ = review.Preset(defaultPreset)
	if err := assign(&trial, key, value, callersKeys...); err != nil {
		return err
	}
	if key != "preset" {
		l.entries = append(slices.Clip(l.entries), entry{key, value})
		return trial.Validate()
	}
	if l.preset = trial.Preset; l.preset == "" {
		return nil
	}
	_, err := review.Preset(l.preset)
	return err
}

// readPolicy reads what is under "review:": its own keys, then each override.
func readPolicy(node *yaml.Node) ([]layer, error) {
	var base layer
	var overrides []layer
	err := eachKey(node, func(key string, value *yaml.Node) error {
		if key != "overrides" {
			return base.set(key, value, "overrides")
		}
		if value.Tag == nullTag {
			return nil
		}
		const most = 200
		items := listItems(value)
		if len(items) > most {
			return fmt.Errorf("overrides: there may be at most %d", most)
		}
		for _, item := range items {
			override, err := readOverride(item)
			if err != nil {
				return err
			}
			overrides = append(overrides, override)
		}
		return nil
	})
	return append([]layer{base}, overrides...), err
}

func readOverride(node *yaml.Node) (layer, error) {
	var l layer
	conditions := []string{"paths", "authors", "labels", "newcomer"}
	err := eachKey(node, func(key string, value *yaml.Node) error {
		if !slices.Contains(conditions, key) {
			return l.set(key, value, conditions...)
		}
		if err := assign(&l.when, key, value); err != nil {
			return err
		}
		if value.Tag == nullTag || len(listItems(value)) == 0 { // It would hold for everything.
			return fmt.Errorf("%s is empty: give it a value, or remove it", key)
		}
		if i := slices.IndexFunc(l.when.Paths, func(p string) bool { return !doublestar.ValidatePattern(p) }); i >= 0 {
			return fmt.Errorf("paths: %q is not a valid pattern", l.when.Paths[i])
		}
		return nil
	})
	wholeReview := slices.ContainsFunc(l.entries, func(e entry) bool { return e.key == "max_comments" || e.key == "max_changed_lines" })
	switch {
	case err != nil:
	case len(l.when.Paths)+len(l.when.Authors)+len(l.when.Labels) == 0 && l.when.Newcomer == nil:
		err = lineError{node.Line, errors.New("an override needs paths, authors, labels or newcomer")}
	case len(l.when.Paths) > 0 && wholeReview:
		err = lineError{node.Line, errors.New("max_comments and max_changed_lines are for a whole review, and cannot be set by path")}
	}
	return l, err
}
