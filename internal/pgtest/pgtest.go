// Package pgtest gives each test its own database in a real PostgreSQL.
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
//
// The server is a throwaway embedded one, unless MANDATED_DATABASE_URL holds a
// postgres:// URL whose user may create databases. The database that the URL
// names is left alone, unless it is a Citus coordinator's: then each test gets
// a sharded schema in it.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/postgres"
)

// shared is the test binary's server, set while Main runs the tests.
var shared *server

// Main runs a package's tests with a server, clears up, and exits. Without a
// server the tests fail.
func Main(m interface{ Run() int }) {
	code := 1
	if err := withServer(func() { code = m.Run() }); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		code = 1
	}
	os.Exit(code)
}

func withServer(run func()) (err error) {
	if address := os.Getenv("MANDATED_DATABASE_URL"); address != "" {
		return withServerAt(address, run)
	}
	dir, err := postgres.TempDataDir()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	embedded, err := postgres.Start(context.Background(), dir, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	return errors.Join(withServerAt(embedded.URL(), run), embedded.Stop())
}

func withServerAt(address string, run func()) (err error) {
	if shared, err = connect(address); err != nil {
		return err
	}
	run()
	return shared.close()
}

// URL returns the address of a fresh, migrated database, dropped after the test.
func URL(t testing.TB) string {
	t.Helper()
	if Sharded(t) {
		return shared.shardedURL(t)
	}
	template, err := shared.template()
	check(t, "make the template database", err)
	return database(t, "TEMPLATE "+template)
}

// EmptyURL returns the address of a database with no schema, in an encoding
// such as "UTF8", dropped after the test.
func EmptyURL(t testing.TB, encoding string) string {
	t.Helper()
	return database(t, empty(encoding))
}

// Pool connects to a fresh, migrated database, dropped after the test.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	return Connect(t, URL(t))
}

// Connect opens a pool that is closed after the test.
func Connect(t testing.TB, address string) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(context.Background(), address)
	check(t, "connect", err)
	t.Cleanup(pool.Close)
	return pool
}

func database(t testing.TB, options string) string {
	t.Helper()
	s, name := current(t), newName()
	check(t, "create a database", s.create(name, options))
	t.Cleanup(func() { check(t, "drop a database", s.drop(name)) })
	return s.urlOf(name)
}

func current(t testing.TB) *server {
	t.Helper()
	if shared == nil {
		t.Fatal("pgtest: call pgtest.Main from this package's TestMain")
	}
	return shared
}

func check(t testing.TB, doing string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("pgtest: %s: %v", doing, err)
	}
}

// ExampleURL returns the address of an empty database, for an example, which has no test to clear up after it.
func ExampleURL() string {
	name := newName()
	if err := shared.create(name, empty("UTF8")); err != nil {
		panic(err)
	}
	shared.leftovers = append(shared.leftovers, name)
	return shared.urlOf(name)
}
