package realpostgres

import "testing"

// Each runs a test on every kind of database: as the subtest "sqlite", with an
// empty URL, and under the build tag real as "postgres", on a server of its own.
func Each(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	if !withPostgres {
		return
	}
	t.Run("postgres", func(t *testing.T) {
		server, err := Start()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(server.Stop)
		test(t, server.NewDatabase(t))
	})
}
