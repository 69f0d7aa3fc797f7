package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"sotto/internal/feedback/outcome"
)

// SaveOutcome stores what became of a merged pull request's comments, in place of any earlier record.
func (s *Store) SaveOutcome(ctx context.Context, p outcome.Pull) error {
	data, err := json.Marshal(p)
	if err != nil {
		return fmt.Errorf("encode the outcome: %w", err)
	}
	name := ParseName(p.Repository)
	name.Ref.Number = p.Number
	return s.Write(ctx, func(ctx context.Context, tx Tx) error {
		return tx.Do(
			ctx,
			`INSERT INTO outcomes VALUES ($1, $2, $3, $4) ON CONFLICT (pull) DO UPDATE SET merged = $3, outcome = $4`,
			name.String(),
			name.Repository(),
			p.Merged.UnixMilli(),
			data,
		)
	})
}

// Outcomes returns the pull requests that merged at or after a time, the oldest
// first: those of a repository, named as in "gitea/org/app", or of all if it is
// empty. It leaves out the comments' patches, which are most of the record's size.
func (s *Store) Outcomes(ctx context.Context, repository string, since time.Time) ([]outcome.Pull, error) {
	return s.outcomes(ctx, repository, since, false)
}

// OutcomesWithPatches is Outcomes for all time, with nothing left out.
func (s *Store) OutcomesWithPatches(ctx context.Context, repository string) ([]outcome.Pull, error) {
	return s.outcomes(ctx, repository, time.Time{}, true)
}

func (s *Store) outcomes(
	ctx context.Context, repository string, since time.Time, patches bool,
) ([]outcome.Pull, error) {
	return Select(
		ctx,
		s,
		func(p *outcome.Pull) []any { return []any{outcomeColumn{p, patches}} },
		`SELECT outcome FROM outcomes
		WHERE ($1 = '' OR repository = $1) AND merged >= $2 ORDER BY merged, pull`,
		strings.ToLower(repository),
		since.UnixMilli(),
	)
}

// An outcomeColumn decodes each row as it is read, so that only one is held whole.
type outcomeColumn struct {
	pull    *outcome.Pull
	patches bool
}

// Scan implements sql.Scanner.
func (c outcomeColumn) Scan(value any) error {
	data, _ := value.([]byte)
	err := json.Unmarshal(data, c.pull)
	if !c.patches {
		for i := range c.pull.Comments {
			c.pull.Comments[i].Patch = ""
		}
	}
	return wrap("decode an outcome", err)
}

// RecordedAs returns the repository under which a merge is recorded, or "". That
// is not the pull request's own if the repository has been renamed since.
func (s *Store) RecordedAs(ctx context.Context, p outcome.Pull) (string, error) {
	together, err := Select(ctx, s, func(p *outcome.Pull) []any { return []any{outcomeColumn{pull: p}} },
		`SELECT outcome FROM outcomes WHERE merged = $1`, p.Merged.UnixMilli())
	for _, other := range together {
		if other.Number == p.Number && other.Head == p.Head {
			return other.Repository, nil
		}
	}
	return "", err
}

// MergeSettled reports whether SettleMerge was called for a pull request.
func (s *Store) MergeSettled(ctx context.Context, name Name) (bool, error) {
	found, err := Select(ctx, s, Column[string], `SELECT pull FROM merges WHERE pull = $1`, name.String())
	return len(found) > 0, err
}

// SettleMerge notes that nothing is left to do about a pull request's merge.
func (s *Store) SettleMerge(ctx context.Context, name Name) error {
	return s.Write(ctx, func(ctx context.Context, tx Tx) error {
		return tx.Do(ctx, `INSERT INTO merges VALUES ($1) ON CONFLICT DO NOTHING`, name.String())
	})
}
