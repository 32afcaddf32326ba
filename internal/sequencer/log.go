// Package sequencer keeps the audit log in PostgreSQL: it appends committed events to
// one Merkle tree, and reads proofs and exports from it.
//
// It takes no lock and keeps no transaction open, so a replica that dies or freezes
// holds up neither payments nor another replica's sequencing.
package sequencer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/sync/semaphore"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
)

// ErrDamaged says that the stored log has been rolled back or rewritten.
var ErrDamaged = errors.New("the audit log has been rolled back or rewritten")

// A Log is one replica's view of the audit log. It is safe for concurrent use.
type Log struct {
	pool       *pgxpool.Pool
	sequencing *semaphore.Weighted
	looking    *semaphore.Weighted // guards seen
	seen       auditlog.Checkpoint
}

// Open names the database's log, unless it has a name.
func Open(ctx context.Context, pool *pgxpool.Pool) (*Log, error) {
	l := &Log{pool: pool, sequencing: semaphore.NewWeighted(1), looking: semaphore.NewWeighted(1)}
	_, err := pool.Exec(ctx, `INSERT INTO log_origin (origin) VALUES ($1) ON CONFLICT DO NOTHING`, "mandated/"+strings.ToLower(rand.Text()))
	if err == nil {
		err = pool.QueryRow(ctx, `SELECT origin FROM log_origin`).Scan(&l.seen.Origin)
	}
	if err == nil {
		l.seen.Root, err = tlog.TreeHash(0, nil)
	}
	return l, budget.Unavailable(err)
}

// Head returns the log as it stands. Each answer extends the one before, or is
// [ErrDamaged]: that keeps a replica from signing two histories.
func (l *Log) Head(ctx context.Context) (auditlog.Checkpoint, error) {
	if err := l.looking.Acquire(ctx, 1); err != nil {
		return auditlog.Checkpoint{}, budget.Unavailable(err)
	}
	defer l.looking.Release(1)
	sizes, err := all(ctx, l, pgx.RowTo[int64], `SELECT coalesce((SELECT tree_size FROM log_rounds ORDER BY first_hash DESC LIMIT 1), 0)`)
	if err == nil {
		err = l.advance(ctx, sizes[0])
	}
	return l.seen, err
}

func (l *Log) advance(ctx context.Context, size int64) error {
	if size < l.seen.Size {
		return fmt.Errorf("%w: it has %d entries, and this replica has seen %d", ErrDamaged, size, l.seen.Size)
	}
	root, err := tlog.TreeHash(size, l.hashes(ctx))
	if err != nil {
		return err
	}
	proof, err := l.ProveConsistency(ctx, l.seen.Size, size)
	if err != nil {
		return err
	}
	if l.seen.Size > 0 && tlog.CheckTree(proof, size, root, l.seen.Size, l.seen.Root) != nil {
		return fmt.Errorf("%w: its first %d entries are not those that this replica has seen", ErrDamaged, l.seen.Size)
	}
	l.seen.Size, l.seen.Root = size, root
	return nil
}

// ProveConsistency shows that the log's first to leaves begin with its first from.
func (l *Log) ProveConsistency(ctx context.Context, from, to int64) (tlog.TreeProof, error) {
	if from == 0 {
		return nil, nil
	}
	return tlog.ProveTree(to, from, l.hashes(ctx))
}

const selectHashes = `
SELECT hash FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted(index, place), LATERAL (
    SELECT substring(hashes FROM (index - first_hash)::int * 32 + 1 FOR 32) AS hash
    FROM log_rounds WHERE first_hash <= index ORDER BY first_hash DESC LIMIT 1) found
WHERE length(hash) = 32 ORDER BY place`

func (l *Log) hashes(ctx context.Context) tlog.HashReaderFunc {
	return func(indexes []int64) ([]tlog.Hash, error) {
		if len(indexes) == 0 {
			return nil, nil
		}
		hashes, err := all(ctx, l, scanHash, selectHashes, indexes)
		if err == nil && len(hashes) != len(indexes) {
			return nil, errHashesMissing
		}
		return hashes, err
	}
}

var errHashesMissing = fmt.Errorf("%w: some of its hashes are missing", ErrDamaged)

func scanHash(row pgx.CollectableRow) (hash tlog.Hash, err error) {
	var stored []byte
	err = row.Scan(&stored)
	copy(hash[:], stored)
	return hash, err
}

func all[R any](ctx context.Context, l *Log, scan pgx.RowToFunc[R], sql string, args ...any) ([]R, error) {
	rows, _ := l.pool.Query(ctx, sql, budget.Afresh(args...)...) // CollectRows reports the error
	found, err := pgx.CollectRows(rows, scan)
	return found, budget.Unavailable(err)
}
