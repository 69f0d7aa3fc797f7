//go:build real

package realpostgres

import (
	"os/exec"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

func query(url, sql string) (string, error) {
	out, err := exec.Command("psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--command", sql,
		url).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func TestDatabasesAreSeparateAndEndWithTheServer(t *testing.T) {
	server, err := Start()
	expect.NoError(t, err)
	defer server.Stop()
	first := server.NewDatabase(t)
	const tables = "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"

	got, _ := query(first, "CREATE TABLE kept (n int); "+tables)
	expect.Equal(t, "tables in the first database", got, "1")
	got, _ = query(server.NewDatabase(t), tables)
	expect.Equal(t, "tables in the second", got, "0")

	server.Stop()
	if got, err := query(first, tables); err == nil {
		t.Errorf("after Stop, the server answered %q", got)
	}
}
