package sequencer

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/mandate"
)

// maxProvenBytes bounds the leaves and texts of one call of [Log.Prove].
const maxProvenBytes = 16 << 20

// Prove returns the head, and an entry under it for each of an account's events, with
// its texts. It sequences first if it must. An event that is not logged is [budget.ErrNotFound].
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

func (l *Log) entries(ctx context.Context, account string, seqs []int64) (entries []auditlog.Entry, err error) {
	runs, err := l.locate(ctx, account, seqs)
	if err != nil {
		return nil, err
	}
	room := maxProvenBytes
	err = l.eachEvent(ctx, runs, withTexts, func(e *storedEvent) error {
		entry := auditlog.Entry{Index: e.run.FirstLeaf, Leaf: string(e.AppendLeaf(nil)), PaymentMandate: e.paymentMandate, Checkout: e.checkout}
		if room -= len(entry.Leaf) + len(entry.PaymentMandate) + len(entry.Checkout); room < 0 {
			return mandate.Refuse(mandate.TooLarge, "the events hold more than %d MiB: prove them one at a time", maxProvenBytes>>20)
		}
		entries = append(entries, entry)
		return nil
	})
	if err == nil && len(entries) < len(seqs) {
		return nil, fmt.Errorf("%w: an event of account %q was logged, and is gone", ErrDamaged, account)
	}
	return entries, err
}

const selectPlaces = `
SELECT account, seq, seq, first_leaf + seq - first_seq FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted(seq, place),
LATERAL (SELECT * FROM log_runs WHERE account = $1 AND last_seq >= seq ORDER BY last_seq LIMIT 1) run
WHERE first_seq <= seq ORDER BY place`

// locate returns a run of one for each event.
func (l *Log) locate(ctx context.Context, account string, seqs []int64) ([]run, error) {
	runs, err := all(ctx, l, pgx.RowToStructByPos[run], selectPlaces, account, seqs)
	if err != nil || len(runs) == len(seqs) {
		return runs, err
	}
	if err := l.Sequence(ctx); err != nil {
		return nil, err
	}
	if runs, err = all(ctx, l, pgx.RowToStructByPos[run], selectPlaces, account, seqs); err == nil && len(runs) < len(seqs) {
		return nil, budget.ErrNotFound
	}
	return runs, err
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

// The runs that overlap the leaves from $1 to $2, cut to them.
const selectRuns = `
SELECT account, first_seq + greatest(0, $1 - first_leaf), least(last_seq, first_seq + $2 - first_leaf), greatest(first_leaf, $1) FROM log_runs
WHERE first_leaf BETWEEN coalesce((SELECT max(first_leaf) FROM log_runs WHERE first_leaf <= $1::bigint), 0) AND $2::bigint`

func (l *Log) addLeaves(ctx context.Context, page []auditlog.Line) error {
	runs, err := all(ctx, l, pgx.RowToStructByPos[run], selectRuns, page[0].Index, page[len(page)-1].Index)
	if err != nil {
		return err
	}
	var leaf []byte
	return l.eachEvent(ctx, runs, withoutTexts, func(e *storedEvent) error {
		leaf = e.AppendLeaf(leaf[:0])
		page[e.run.leafOf(e.Seq)-page[0].Index].Leaf = string(leaf)
		return nil
	})
}
