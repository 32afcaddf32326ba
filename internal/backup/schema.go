package backup

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
)

// A Table is one of the ledger's tables. They are discovered, so a migration needs no change here.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows" db:"-"`
}

type sequence struct {
	Name string `json:"name"`
	Last int64  `json:"last"`
}

// versionTable is not copied: running the migrations fills it.
const versionTable = goose.DefaultTablename

// copySettings give COPY's text one form, whatever the server's defaults, and the time that it needs.
const copySettings = `
SET LOCAL client_encoding = 'UTF8'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres';
SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`

const selectTables = `
SELECT relname::text AS name, array(
    SELECT attname::text FROM pg_attribute
    WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum) AS columns
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE nspname = current_schema() AND relkind = 'r' AND relname <> ALL ($1) ORDER BY relname`

const selectSequences = `
SELECT sequencename::text, last_value FROM pg_sequences
WHERE schemaname = current_schema() AND last_value IS NOT NULL AND NOT starts_with(sequencename, $1) ORDER BY 1`

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

func all[R any](ctx context.Context, db querier, scan pgx.RowToFunc[R], sql string, args ...any) ([]R, error) {
	rows, _ := db.Query(ctx, sql, args...) // CollectRows reports the error
	return pgx.CollectRows(rows, scan)
}

func tablesExcept(ctx context.Context, db querier, names ...string) ([]Table, error) {
	return all(ctx, db, pgx.RowToStructByName[Table], selectTables, append([]string{}, names...))
}

// copyTarget is the table and its columns, as COPY names them.
func (t Table) copyTarget() string {
	if len(t.Columns) == 0 {
		return quoted(t.Name)
	}
	return quoted(t.Name) + " (" + quoted(t.Columns...) + ")"
}

func namesOf(tables []Table) []string {
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.Name
	}
	return names
}

// quoted makes a list of names safe for SQL.
func quoted(names ...string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = pgx.Identifier{name}.Sanitize()
	}
	return strings.Join(list, ", ")
}
