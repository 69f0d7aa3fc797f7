// Package engine sets a reviewer up from the operator's settings: its models,
// their context window, and its cache of answers.
package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"sotto/inference"
	"sotto/internal/cache"
	"sotto/internal/config"
	"sotto/review"
)

// CheckURLs checks how the model servers' addresses are written, without connecting.
func CheckURLs(s config.Settings) error {
	for _, address := range s.ModelURL {
		if _, err := inference.ParseURL(address); err != nil {
			return err
		}
	}
	return nil
}

// Assemble gets every model that the settings name from connect. The result has no cache and no calibration.
func Assemble(s config.Settings, connect func(name string) (review.Model, error)) (r review.Reviewer, err error) {
	if r.Model, err = connect(s.Model); err != nil {
		return review.Reviewer{}, err
	}
	if s.ScreenModel != "" && s.ScreenModel != s.Model {
		if r.ScreenModel, err = connect(s.ScreenModel); err != nil {
			return review.Reviewer{}, err
		}
	}
	voting := []string{identity(r.Model)}
	for _, name := range s.VoteModels {
		voter, err := connect(name)
		if err != nil {
			return review.Reviewer{}, err
		}
		// One model under two names would give the same answer, and so vote twice.
		if id := identity(voter); !slices.Contains(voting, id) {
			voting, r.Voters = append(voting, id), append(r.Voters, voter)
		}
	}
	return r, nil
}

func identity(m review.Model) string { return cmp.Or(m.Info().Digest, m.Info().Model) }

// Answers returns the cache in the folder called name, or nil if there is nowhere to keep one.
func Answers(s config.Settings, name string) *cache.Disk {
	if s.CacheDir == "" {
		return nil
	}
	return cache.New(filepath.Join(s.CacheDir, name), int64(s.CacheMB)<<20)
}

// Refused reports whether an error from Connect is the settings' fault and not the server's.
func Refused(err error) bool {
	return errors.Is(err, inference.ErrConfig) || errors.Is(err, inference.ErrRemote) || errors.As(err, &config.Error{})
}

// Absent returns a reviewer whose every call fails with err. Its report lists
// what went unread, as when a server fails half-way.
func Absent(s config.Settings, err error) review.Reviewer {
	info := inference.Info{Model: s.Model, Window: AssumedWindow(s).Tokens}
	return review.Reviewer{Model: absent{inference.NewEstimator(), info, err}}
}

type absent struct {
	*inference.Estimator
	info inference.Info
	err  error
}

func (a absent) Info() inference.Info { return a.info }

func (a absent) Ask(context.Context, inference.Request) (inference.Answer, error) {
	return inference.Answer{}, a.err
}
