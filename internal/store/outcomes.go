package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"sotto/internal/outcome"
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
		return tx.Do(ctx, `INSERT INTO outcomes VALUES ($1, $2, $3, $4) ON CONFLICT (pull) DO UPDATE SET merged = $3, outcome = $4`,
			name.String(), name.Repository(), p.Merged.UnixMilli(), data)
	})
}

// Outcomes returns the pull requests that merged at or after a time, the oldest
// first: those of a repository, named as in "gitea/org/app", or of all if it is empty.
func (s *Store) Outcomes(ctx context.Context, repository string, since time.Time) ([]outcome.Pull, error) {
	rows, err := Select(ctx, s, Column[[]byte], `SELECT outcome FROM outcomes
		WHERE ($1 = '' OR repository = $1) AND merged >= $2 ORDER BY merged, pull`, strings.ToLower(repository), since.UnixMilli())
	if err != nil {
		return nil, err
	}
	pulls := make([]outcome.Pull, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal(row, &pulls[i]); err != nil {
			return nil, fmt.Errorf("decode an outcome: %w", err)
		}
	}
	return pulls, nil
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
