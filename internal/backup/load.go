package backup

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/migrations"
)

// load copies the rows into the schema that they came from, and then migrates them as a start would.
func (a *archive) load(ctx context.Context, pool *pgxpool.Pool) error {
	if err := migrations.ApplyUpTo(ctx, pool, a.Schema); err != nil {
		return err
	}
	if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return a.loadRows(ctx, tx) }); err != nil {
		return err
	}
	return migrations.Apply(ctx, pool)
}

func (a *archive) loadRows(ctx context.Context, tx pgx.Tx) error {
	if err := a.matchSchema(ctx, tx); err != nil {
		return err
	}
	tables := quoted(namesOf(a.Tables)...)
	if _, err := tx.Exec(ctx, copySettings+`; TRUNCATE `+tables); err != nil { // a migration may have inserted rows
		return err
	}
	for _, t := range a.Tables {
		if err := a.read(tablesFolder+t.Name, func(entry io.Reader) error { return t.load(ctx, tx, entry) }); err != nil {
			return err
		}
	}
	for _, s := range a.Sequences {
		if _, err := tx.Exec(ctx, `SELECT setval($1, $2)`, quoted(s.Name), s.Last); err != nil {
			return err
		}
	}
	_, err := tx.Exec(ctx, `ANALYZE `+tables)
	return err
}

func (a *archive) matchSchema(ctx context.Context, tx pgx.Tx) error {
	tables, err := tablesExcept(ctx, tx, versionTable, unfinishedTable)
	if want, got := namesOf(tables), namesOf(a.Tables); err == nil && !slices.Equal(want, got) {
		return fmt.Errorf("the backup has the tables %v, and schema %d has %v", got, a.Schema, want)
	}
	return err
}

func (t Table) load(ctx context.Context, tx pgx.Tx, rows io.Reader) error {
	copied, err := tx.Conn().PgConn().CopyFrom(ctx, rows, `COPY `+t.copyTarget()+` FROM STDIN`)
	if err == nil && copied.RowsAffected() != t.Rows {
		return fmt.Errorf("it has %d rows, and the manifest says %d", copied.RowsAffected(), t.Rows)
	}
	return err
}
