package store

import "context"

// AddRepository records that a repository's webhook leads here.
func AddRepository(name Name) Change {
	return func(ctx context.Context, tx Tx) error {
		return tx.Do(ctx, `INSERT INTO repositories VALUES ($1, 0) ON CONFLICT DO NOTHING`, name.Repository())
	}
}

// CountTestDelivery records a test delivery from a repository or an organisation.
func CountTestDelivery(name Name) Change {
	return func(ctx context.Context, tx Tx) error {
		return tx.Do(ctx, `INSERT INTO repositories VALUES ($1, 1)
			ON CONFLICT (name) DO UPDATE SET tests = repositories.tests + 1`, name.Repository())
	}
}

// TestDeliveries counts the test deliveries from a repository or an organisation.
func (s *Store) TestDeliveries(ctx context.Context, name Name) (int, error) {
	n, _, err := First(ctx, s, Column[int], `SELECT tests FROM repositories WHERE name = $1`, name.Repository())
	return n, err
}

// Repositories returns those that have sent a delivery.
func (s *Store) Repositories(ctx context.Context) ([]Name, error) {
	stored, err := Select(ctx, s, Column[string], `SELECT name FROM repositories WHERE name NOT LIKE '%/'`)
	names := make([]Name, len(stored))
	for i, name := range stored {
		names[i] = ParseName(name)
	}
	return names, err
}

// ForgetRepository undoes AddRepository.
func (s *Store) ForgetRepository(ctx context.Context, name Name) error {
	return s.Exec(ctx, `DELETE FROM repositories WHERE name = $1`, name.Repository())
}
