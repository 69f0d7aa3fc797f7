package store

import (
	"context"
	"encoding/json"
	"fmt"

	"sotto/internal/feedback/learned"
)

// Learn stores lessons, each in place of any with its ID, except that an
// explicit one stays as it is. One that was removed comes back only as a
// dismissal, which is always a person's new word. Past learned.Limit a
// repository loses its oldest, and its explicit ones last.
func (s *Store) Learn(ctx context.Context, lessons ...learned.Lesson) error {
	if len(lessons) == 0 {
		return nil
	}
	return s.Write(ctx, func(ctx context.Context, tx Tx) error {
		repositories := map[string]bool{}
		for _, l := range lessons {
			if err := putLesson(ctx, tx, l); err != nil {
				return err
			}
			repositories[l.Repository] = true
		}
		for name := range repositories {
			err := tx.Do(ctx, `DELETE FROM lessons WHERE repository = $1 AND NOT removed AND id NOT IN
				(SELECT id FROM lessons WHERE repository = $1 AND NOT removed ORDER BY explicit DESC, learned DESC, id LIMIT $2)`, name, learned.Limit)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func putLesson(ctx context.Context, tx Tx, l learned.Lesson) error {
	l.Finding.Investigation = nil // It is large, quotes other files, and no later review reads it.
	data, err := json.Marshal(l)
	if err != nil {
		return fmt.Errorf("encode a lesson: %w", err)
	}
	return tx.Do(ctx, `INSERT INTO lessons VALUES ($1, $2, $3, FALSE, $4, $5) ON CONFLICT (id) DO UPDATE
		SET explicit = $3, removed = FALSE, learned = $4, lesson = $5
		WHERE lessons.repository = $2 AND ($6 OR NOT (lessons.removed OR lessons.explicit))`,
		l.ID, l.Repository, l.Explicit(), l.Time.UnixMilli(), data, l.Source == learned.Dismissed)
}

// Lessons returns a repository's lessons or, given "", everyone's. The newest is first.
func (s *Store) Lessons(ctx context.Context, repository string) ([]learned.Lesson, error) {
	rows, err := Select(ctx, s, Column[[]byte], `SELECT lesson FROM lessons
		WHERE NOT removed AND ($1 = '' OR repository = $1) ORDER BY learned DESC, id`, repository)
	lessons := make([]learned.Lesson, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal(row, &lessons[i]); err != nil {
			return nil, wrap("decode a lesson", err)
		}
	}
	return lessons, err
}

// RemoveLesson forgets a lesson for good, and reports whether there was one.
func (s *Store) RemoveLesson(ctx context.Context, id string) (found bool, err error) {
	err = s.Write(ctx, func(ctx context.Context, tx Tx) error {
		ids, err := Select(ctx, tx, Column[string], `UPDATE lessons SET removed = TRUE, lesson = $2
			WHERE id = $1 AND NOT removed RETURNING id`, id, []byte("{}"))
		found = len(ids) > 0
		return err
	})
	return found && err == nil, err
}

// RemovedLessons returns the IDs of all that were removed.
func (s *Store) RemovedLessons(ctx context.Context) ([]string, error) {
	return Select(ctx, s, Column[string], `SELECT id FROM lessons WHERE removed`)
}
