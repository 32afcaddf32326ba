package budget

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// A batch reads and writes each table with one statement, whose parameters are
// arrays: one for each column. A plan made while a table was small is kept while it
// grows, so the statements leave the planner no choice: reads go key by key through
// forEachKey, and updates are upserts, which always use their unique index.

// forEachKey runs a query once for each of the keys $1 and $2, as key.account and key.id.
// The query must have an ORDER BY, which keeps the planner from turning it into a join.
func forEachKey(idType, query string) string {
	return `SELECT found.* FROM unnest($1::text[], $2::` + idType + `[]) AS key(account, id), LATERAL (` + query + `) AS found WHERE found.` + inAccounts
}

// inAccounts is a condition that sends a query only to the Citus shards of the accounts
// in $1. No index has its collation, so it changes no plan.
const inAccounts = `account = ANY($1::text[] COLLATE "POSIX")`

// store writes a shelf's changes. Updates go first: a release makes room, in the
// unique indexes, for the purchase's next attempt.
func store[K comparable, R any](tx *transaction, s *shelf[K, R], insert, onConflict string, columns func([]R) []any) {
	if rows := s.changed(updated); len(rows) > 0 {
		tx.next.Queue(insert+onConflict, columns(rows)...)
	}
	if rows := s.changed(inserted); len(rows) > 0 {
		tx.insert(insert, columns(rows)...)
	}
}

// insert queues an INSERT … SELECT. Without the RETURNING, Citus would run it as a COPY, which
// hides the code of a worker's error, and can report success after the worker rolled back.
func (tx *transaction) insert(sql string, args ...any) {
	tx.next.Queue(sql+` RETURNING 1`, args...)
}

func column[R, V any](rows []R, field func(R) V) []V {
	values := make([]V, len(rows))
	for i, row := range rows {
		values[i] = field(row)
	}
	return values
}

func keyColumns(keys []Key) []any {
	return []any{column(keys, func(k Key) string { return k.Account }), column(keys, func(k Key) string { return k.ID })}
}

// query queues a statement, and hands each row of its answer to use.
func query[R any](tx *transaction, sql string, args []any, scan pgx.RowToFunc[R], use func(R)) {
	tx.next.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		found, err := pgx.CollectRows(rows, scan)
		for _, row := range found {
			use(row)
		}
		return err
	})
}

// Afresh returns pgx's arguments for a statement that is planned each time. The right plan depends
// on the values, and one kept from when a table was small would scan it all.
func Afresh(args ...any) []any { return append([]any{pgx.QueryExecModeCacheDescribe}, args...) }

// all runs a query outside the writer.
func all[R any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[R], sql string, args ...any) ([]R, error) {
	rows, _ := l.pool.Query(ctx, sql, Afresh(args...)...) // CollectRows reports the error
	found, err := pgx.CollectRows(rows, scan)
	return found, Unavailable(err)
}

// one is all for a query that finds a row, or ErrNotFound.
func one[R any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[*R], sql string, args ...any) (R, error) {
	var zero R
	found, err := all(ctx, l, scan, sql, args...)
	switch {
	case err != nil:
		return zero, err
	case len(found) == 0:
		return zero, ErrNotFound
	}
	return *found[0], nil
}

// Unavailable marks an error from the database as [ErrUnavailable], if trying again could help.
func Unavailable(err error) error {
	if err == nil || !passing(err) || errors.Is(err, ErrUnavailable) {
		return err
	}
	if hasCode(err, pgerrcode.DuplicatePreparedStatement, pgerrcode.InvalidSQLStatementName) {
		err = fmt.Errorf("%w (behind a pooler that does not track prepared statements, add default_query_exec_mode=cache_describe to the database's URL)", err)
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func hasCode(err error, codes ...string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, pgErr.Code)
}

func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		abortOn(defect{err})
	}
	return string(text)
}

// fromJSON scans a json column into a value, which a null leaves alone.
type fromJSON struct{ into any }

func (f fromJSON) ScanBytes(text []byte) error {
	if text == nil {
		return nil
	}
	if err := json.Unmarshal(text, f.into); err != nil {
		return defect{err}
	}
	return nil
}

// fromTime scans a timestamptz column in UTC, with the zero time for null.
type fromTime struct{ into *time.Time }

func (f fromTime) ScanTimestamptz(t pgtype.Timestamptz) error {
	*f.into = t.Time.UTC()
	return nil
}

func nullIfZero(t time.Time) pgtype.Timestamptz {
	return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()}
}

// joinIDs lets a list of ids travel as one element of an array; string_to_array undoes it.
func joinIDs(ids []string) string { return strings.Join(ids, " ") }
