package migrations_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/migrations"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestReplicasStartingTogetherApplyEachMigrationOnce(t *testing.T) {
	address := pgtest.EmptyURL(t, "UTF8")
	var replicas errgroup.Group
	for range 6 {
		pool := pgtest.Connect(t, address)
		replicas.Go(func() error { return migrations.Apply(t.Context(), pool) })
	}
	if err := replicas.Wait(); err != nil {
		t.Fatal(err)
	}
	wantAllApplied(t, pgtest.Connect(t, address))
}

func TestOneConnectionIsEnough(t *testing.T) {
	config, err := pgxpool.ParseConfig(pgtest.EmptyURL(t, "UTF8"))
	if err != nil {
		t.Fatal(err)
	}
	config.MaxConns = 1
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	for range 2 {
		if err := migrations.Apply(t.Context(), pool); err != nil {
			t.Fatal(err)
		}
	}
	wantAllApplied(t, pool)
}

func TestNewerSchemaIsRefused(t *testing.T) {
	pool := pgtest.Pool(t)
	if _, err := pool.Exec(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)"); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, pool, "version 9999, newer than this program's")
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	for _, encoding := range []string{"LATIN1", "SQL_ASCII"} {
		wantRefusal(t, pgtest.Connect(t, pgtest.EmptyURL(t, encoding)), "encoding is "+encoding)
	}
}

func TestCancelledStartReportsWhy(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := migrations.Apply(ctx, pgtest.Pool(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("Apply = %v, want context.Canceled", err)
	}
}

func wantAllApplied(t *testing.T, pool *pgxpool.Pool) {
	t.Helper()
	files, err := filepath.Glob("*.sql")
	if err != nil {
		t.Fatal(err)
	}
	var applied int
	if err := pool.QueryRow(t.Context(), "SELECT count(*) FROM goose_db_version WHERE version_id > 0").Scan(&applied); err != nil {
		t.Fatal(err)
	}
	if applied != len(files) {
		t.Errorf("%d migrations applied, want %d", applied, len(files))
	}
}

func wantRefusal(t *testing.T, pool *pgxpool.Pool, want string) {
	t.Helper()
	if err := migrations.Apply(t.Context(), pool); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("Apply = %v, want an error with %q", err, want)
	}
}
