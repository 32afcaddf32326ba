// Package migrations holds the database schema and brings a database up to it.
package migrations

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed *.sql
var files embed.FS

const (
	lockID    int64 = 0x6d616e6461746564 // "mandated"
	lockRetry       = 20 * time.Millisecond
)

// Apply runs the migrations that the database lacks, each in a transaction.
// Replicas may call it at once: one migrates while the others wait. It refuses
// a database that is not UTF8, and one whose schema is newer than this program.
func Apply(ctx context.Context, pool *pgxpool.Pool) error { return ApplyUpTo(ctx, pool, 0) }

// ApplyUpTo is [Apply], but stops at a version, such as a backup's. Version 0 is the newest.
func ApplyUpTo(ctx context.Context, pool *pgxpool.Pool, version int64) error {
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("connect to the database: %w", err)
	}
	// Out of the pool, the session takes none of its places, and closing it ends the lock.
	session := pooled.Hijack()
	defer session.Close(context.WithoutCancel(ctx))

	if encoding := session.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("the database's encoding is %s, and mandated needs UTF8: make one with CREATE DATABASE mandated TEMPLATE template0 ENCODING 'UTF8'", encoding)
	}
	if err := lock(ctx, session); err != nil {
		return fmt.Errorf("wait for the migration lock: %w", err)
	}
	if err := migrate(ctx, pool, version); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

// lock stands in for goose's locker, which retries once a second at best and
// leaves the creation of the version table unguarded. It polls because a
// blocked statement would deadlock with CREATE INDEX CONCURRENTLY. The lock is a
// transaction's, since behind PgBouncer a session's would outlive us.
func lock(ctx context.Context, session *pgx.Conn) error {
	if _, err := session.Exec(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0"); err != nil {
		return err
	}
	for {
		var locked bool
		err := session.QueryRow(ctx, "SELECT pg_try_advisory_xact_lock($1)", pgx.QueryExecModeSimpleProtocol, lockID).Scan(&locked)
		if err != nil || locked {
			return err
		}
		time.Sleep(lockRetry)
	}
}

func migrate(ctx context.Context, pool *pgxpool.Pool, version int64) error {
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if newest := max(stored, version); newest > known {
		return fmt.Errorf("its schema is version %d, newer than this program's %d: upgrade mandated", newest, known)
	}
	_, err = provider.UpTo(ctx, cmp.Or(version, known))
	return err
}
