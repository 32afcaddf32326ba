package main

import (
	"log/slog"
	"os"
	"testing"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/migrations"
)

// startDatabase returns the address of an empty database that lasts as long as the test.
func startDatabase(t *testing.T) string {
	dir, err := postgres.TempDataDir()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	database, err := postgres.Start(t.Context(), dir, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = database.Stop() })
	return database.URL()
}

func TestCheckExitsOneOnADifference(t *testing.T) {
	s := newShell(t)
	database := startDatabase(t)
	pool, check := pgtest.Connect(t, database), "mandated check --database-url '"+database+"'"
	s.exits(1, check, "does not exist")
	if err := migrations.Apply(t.Context(), pool); err != nil {
		t.Fatal(err)
	}
	s.ok(check, "differences: 0")
	if _, err := pool.Exec(t.Context(), `INSERT INTO accounts (account, last_seq, unknown) VALUES ('ann', 0, 2)`); err != nil {
		t.Fatal(err)
	}
	s.exits(1, check, `"ann", account: unknown is 2, and should be 0`, "differences: 1")
	s.exits(1, check+" --json", `"field":"unknown"`, `"done":true`)
	s.exits(2, check+" --server unused")
	s.exits(2, "mandated check --database-url ''", "is empty")
}
