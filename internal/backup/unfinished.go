package backup

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// unfinishedTable exists from a restore's first step to its last. It outlasts a
// crash, as a lock would not, so no replica serves a ledger that is partial or not yet paused.
const unfinishedTable = "restore_unfinished"

const undoTimeout = time.Minute

// RefuseUnfinished returns an error for a database in which a restore is under way, or was cut off.
func RefuseUnfinished(ctx context.Context, pool *pgxpool.Pool) error {
	var unfinished bool
	err := pool.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, unfinishedTable).Scan(&unfinished)
	if unfinished {
		return errors.New("a restore into this database has not finished: if it was cut off, restore again into a new folder and an empty database")
	}
	return err
}

// whileUnfinished claims an empty database for fill, and empties it again if that fails.
func whileUnfinished(ctx context.Context, pool *pgxpool.Pool, fill func() error) error {
	if err := claim(ctx, pool); err != nil {
		return err
	}
	err := fill()
	if err == nil {
		_, err = pool.Exec(ctx, `DROP TABLE `+unfinishedTable)
	}
	if err != nil {
		return errors.Join(err, dropTables(ctx, pool))
	}
	return nil
}

// claim looks before it marks, so that it never marks a ledger in use. It looks again
// afterwards, for a replica that started in between and has seen no mark.
func claim(ctx context.Context, pool *pgxpool.Pool) error {
	if err := refuseUsedDatabase(ctx, pool); err != nil {
		return err
	}
	if _, err := pool.Exec(ctx, `CREATE TABLE `+unfinishedTable+` ()`); err != nil {
		return fmt.Errorf("create a table: %w", err)
	}
	if used := refuseUsedDatabase(ctx, pool, unfinishedTable); used != nil {
		_, err := pool.Exec(context.WithoutCancel(ctx), `DROP TABLE `+unfinishedTable)
		return errors.Join(used, err)
	}
	return nil
}

func refuseUsedDatabase(ctx context.Context, pool *pgxpool.Pool, except ...string) error {
	tables, err := tablesExcept(ctx, pool, except...)
	if len(tables) > 0 {
		return fmt.Errorf("the database already has the table %s, and a restore overwrites nothing: create an empty database", tables[0].Name)
	}
	return err
}

func dropTables(ctx context.Context, pool *pgxpool.Pool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	tables, err := tablesExcept(ctx, pool)
	if err == nil {
		_, err = pool.Exec(ctx, `DROP TABLE `+quoted(namesOf(tables)...))
	}
	if err != nil {
		return fmt.Errorf("empty the database again: %w", err)
	}
	return nil
}
