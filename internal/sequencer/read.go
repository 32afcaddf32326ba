package sequencer

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
)

const selectEntries = `
SELECT ` + leafColumns + `, run.first_leaf + e.seq - run.first_seq, e.payment_mandate, e.checkout
FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted(seq, place),
LATERAL (SELECT * FROM log_runs WHERE account = $1 AND last_seq >= wanted.seq ORDER BY last_seq LIMIT 1) run,
LATERAL (SELECT * FROM events WHERE account = $1 AND seq = wanted.seq AND seq >= run.first_seq OFFSET 0) e
ORDER BY place`

// Prove returns the head, and an entry under it for each of an account's events, with
// its texts. It sequences first if it must. An event that does not exist is [budget.ErrNotFound].
func (l *Log) Prove(ctx context.Context, account string, seqs []int64) (head auditlog.Checkpoint, entries []auditlog.Entry, err error) {
	if entries, err = l.entries(ctx, account, seqs); err != nil {
		return head, nil, err
	}
	if head, err = l.Head(ctx); err != nil {
		return head, nil, err
	}
	for i := range entries {
		if entries[i].Proof, err = tlog.ProveRecord(head.Size, entries[i].Index, l.hashes(ctx)); err != nil {
			return head, nil, err
		}
		if _, err := head.Vouch(entries[i]); err != nil {
			return head, nil, fmt.Errorf("%w: event %d of account %q is not as it was logged", ErrDamaged, seqs[i], account)
		}
	}
	return head, entries, nil
}

func (l *Log) entries(ctx context.Context, account string, seqs []int64) ([]auditlog.Entry, error) {
	entries, err := all(ctx, l, scanEntry, selectEntries, account, seqs)
	if err != nil || len(entries) == len(seqs) {
		return entries, err
	}
	if err := l.Sequence(ctx); err != nil {
		return nil, err
	}
	if entries, err = all(ctx, l, scanEntry, selectEntries, account, seqs); err == nil && len(entries) < len(seqs) {
		return nil, budget.ErrNotFound
	}
	return entries, err
}

func scanEntry(row pgx.CollectableRow) (entry auditlog.Entry, err error) {
	var event auditlog.Event
	err = row.Scan(leafFields(&event, &entry.Index, &entry.PaymentMandate, &entry.Checkout)...)
	entry.Leaf = string(event.AppendLeaf(nil))
	return entry, err
}

const pageSize = 1000

// Export hands over the log's first size entries a page at a time. It holds no
// connection while write runs, and needs no snapshot, since the log only grows.
func (l *Log) Export(ctx context.Context, size int64, write func([]auditlog.Line) error) error {
	for from := int64(0); from < size; from += pageSize {
		page, err := l.loggedHashes(ctx, from, min(from+pageSize, size))
		if err == nil {
			err = l.addLeaves(ctx, page)
		}
		if err == nil {
			err = write(page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const selectHashRange = `
SELECT coalesce(string_agg(substring(hashes FROM ($1 - first_hash)::int * 32 + 1 FOR ($2 - $1 + 1)::int * 32), '' ORDER BY first_hash), '')
FROM log_rounds WHERE first_hash BETWEEN (SELECT max(first_hash) FROM log_rounds WHERE first_hash <= $1::bigint) AND $2::bigint`

func (l *Log) loggedHashes(ctx context.Context, from, to int64) ([]auditlog.Line, error) {
	first, last := tlog.StoredHashIndex(0, from), tlog.StoredHashIndex(0, to-1)
	stored, err := all(ctx, l, pgx.RowTo[[]byte], selectHashRange, first, last)
	if err != nil {
		return nil, err
	}
	if int64(len(stored[0])) != (last-first+1)*tlog.HashSize {
		return nil, errHashesMissing
	}
	page := make([]auditlog.Line, 0, to-from)
	for index := from; index < to; index++ {
		page = append(page, auditlog.Line{Index: index, Hash: tlog.Hash(stored[0][(tlog.StoredHashIndex(0, index)-first)*tlog.HashSize:])})
	}
	return page, nil
}

const selectLeafRange = `
SELECT ` + leafColumns + `, run.first_leaf + e.seq - run.first_seq FROM log_runs run, LATERAL (
    SELECT * FROM events WHERE account = run.account
    AND seq BETWEEN run.first_seq + greatest(0, $1 - run.first_leaf) AND least(run.last_seq, run.first_seq + $2 - run.first_leaf) OFFSET 0) e
WHERE run.first_leaf BETWEEN coalesce((SELECT max(first_leaf) FROM log_runs WHERE first_leaf <= $1::bigint), 0) AND $2::bigint`

func (l *Log) addLeaves(ctx context.Context, page []auditlog.Line) error {
	var event auditlog.Event
	var index int64
	var leaf []byte
	rows, _ := l.pool.Query(ctx, selectLeafRange, afresh(page[0].Index, page[len(page)-1].Index)...) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, leafFields(&event, &index), func() error {
		leaf = event.AppendLeaf(leaf[:0])
		page[index-page[0].Index].Leaf = string(leaf)
		return nil
	})
	return budget.Unavailable(err)
}
