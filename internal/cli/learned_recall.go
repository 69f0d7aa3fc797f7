package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"sotto/internal/config"
	"sotto/internal/feedback/learned"
	"sotto/internal/pipeline/target"
	"sotto/internal/store"
	"sotto/models"
)

// recallTimeout keeps a database that does not answer from holding a review up.
const recallTimeout = 30 * time.Second

// lacksDatabase reports whether none is configured, and the data folder has none.
func lacksDatabase(s config.Settings) bool {
	_, err := os.Stat(filepath.Join(s.DataDir, store.File))
	return s.Database == "" && (s.DataDir == "" || errors.Is(err, fs.ErrNotExist))
}

// lessons returns those of a target's repository. It makes no database, and only
// warns of one that it cannot read. It fails if ctx has ended.
func (a *app) lessons(ctx context.Context, s config.Settings, t *target.Target) ([]learned.Lesson, error) {
	if lacksDatabase(s) {
		return nil, nil
	}
	lessons, err := a.readLessons(ctx, s, t)
	if err != nil && ctx.Err() == nil {
		a.say("what was learned could not be read, so dismissed findings may come back: %v", err)
	}
	return lessons, ctx.Err()
}

func (a *app) readLessons(ctx context.Context, s config.Settings, t *target.Target) ([]learned.Lesson, error) {
	ctx, cancel := context.WithTimeout(ctx, recallTimeout)
	defer cancel()
	name, err := a.lessonsName(ctx, s, t)
	if name == "" {
		return nil, err
	}
	db, err := store.Open(ctx, s.DataDir, s.Database)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return learned.Load(ctx, db, name)
}

// dismiss keeps a finding out of later reviews of the same code, and makes the
// database if there is none. It writes nothing to the terminal.
func (a *app) dismiss(ctx context.Context, s config.Settings, t *target.Target, f models.Finding) error {
	name, err := a.lessonsName(ctx, s, t)
	if err != nil {
		return err
	}
	lesson := learned.Lesson{Repository: name, Finding: f, Source: learned.Dismissed, Time: time.Now().UTC()}.WithID()
	switch {
	case !lesson.CanHide():
		return usageErrorf("a blocker or a security finding is never hidden")
	case f.Scores == nil:
		return usageErrorf("a broken test is never hidden; mend the change or the test")
	case name == "":
		return usageErrorf("a dismissal is kept for a repository, and this patch is outside any")
	case !t.Input.FilePolicy(f.Path).Learn:
		return usageErrorf("review.learn is false, so a dismissal would do nothing")
	case t.PullRequest != nil:
		lesson.URL = t.PullRequest.URL
	}
	db, err := store.Open(ctx, s.DataDir, s.Database)
	if err != nil {
		return err
	}
	defer db.Close()
	return learned.Save(ctx, db, lesson)
}
