package backup

import (
	"archive/zip"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

func (t *Taken) write(ctx context.Context, file io.Writer, pool *pgxpool.Pool, from Place) error {
	out := zip.NewWriter(file)
	out.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	if err := t.writeLedger(ctx, out, pool); err != nil {
		return fmt.Errorf("copy the ledger: %w", err)
	}
	if err := t.writeKeys(out, from); err != nil { // after the snapshot, so that no key is older than it
		return fmt.Errorf("copy the keys: %w", err)
	}
	entry, err := t.newEntry(out, manifestEntry)
	if err != nil {
		return err
	}
	if err := json.MarshalWrite(entry, t.Manifest, jsontext.WithIndent("  ")); err != nil {
		return err
	}
	return out.Close()
}

func (t *Taken) newEntry(out *zip.Writer, name string) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: t.TakenAt}
	header.SetMode(0o600)
	return out.CreateHeader(header)
}

func (t *Taken) writeLedger(ctx context.Context, out *zip.Writer, pool *pgxpool.Pool) error {
	tables, err := ledgerTables(ctx, pool)
	if err != nil {
		return err
	}
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		// This lock stops only migrations. It comes before the snapshot, to which a rewritten table would look empty.
		if _, err := tx.Exec(ctx, copySettings+`; LOCK TABLE `+quoted(namesOf(tables)...)+` IN ACCESS SHARE MODE`); err != nil {
			return err
		}
		if err := t.describe(ctx, tx); err != nil {
			return err
		}
		for i := range t.Tables {
			if err := t.writeTable(ctx, out, tx, &t.Tables[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// ledgerTables refuses a database of which no true copy can be made.
func ledgerTables(ctx context.Context, pool *pgxpool.Pool) ([]Table, error) {
	if err := RefuseUnfinished(ctx, pool); err != nil {
		return nil, err
	}
	var citus bool
	if err := pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')`).Scan(&citus); err != nil {
		return nil, err
	}
	if citus {
		return nil, errors.New("the database runs Citus, whose workers share no snapshot: back it up with the cluster's own tools")
	}
	tables, err := tablesExcept(ctx, pool)
	if err == nil && !slices.Contains(namesOf(tables), versionTable) {
		return nil, errors.New("the database holds no ledger")
	}
	return tables, err
}

func (m *Manifest) describe(ctx context.Context, tx pgx.Tx) (err error) {
	if err := tx.QueryRow(ctx, `SELECT now(), max(version_id) FROM `+versionTable).Scan(&m.TakenAt, &m.Schema); err != nil {
		return err
	}
	m.TakenAt = m.TakenAt.UTC()
	if m.Tables, err = tablesExcept(ctx, tx, versionTable); err != nil {
		return err
	}
	m.Sequences, err = all(ctx, tx, pgx.RowToStructByPos[sequence], selectSequences, versionTable)
	return err
}

func (t *Taken) writeTable(ctx context.Context, out *zip.Writer, tx pgx.Tx, table *Table) error {
	entry, err := t.newEntry(out, tablesFolder+table.Name)
	if err != nil {
		return err
	}
	copied, err := tx.Conn().PgConn().CopyTo(ctx, entry, `COPY `+table.copyTarget()+` TO STDOUT`)
	table.Rows = copied.RowsAffected()
	return err
}

func (t *Taken) writeKeys(out *zip.Writer, from Place) (err error) {
	if t.Keys, t.LeftOut, err = from.keyFiles(); err != nil {
		return err
	}
	for _, name := range t.Keys {
		text, err := os.ReadFile(filepath.Join(from.DataDir, name))
		if err != nil {
			return err
		}
		entry, err := t.newEntry(out, keysFolder+name)
		if err != nil {
			return err
		}
		if _, err := entry.Write(text); err != nil {
			return err
		}
	}
	return nil
}
