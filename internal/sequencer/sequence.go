package sequencer

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
)

// A round takes at most maxBatches from the queue, and stops once it has maxEvents.
const (
	maxBatches = 1000
	maxEvents  = 5000
)

// A batch is a row of the queue.
type batch struct {
	ID       int64
	Accounts []string
	LastSeqs []int64
}

// Sequence returns once every event committed before the call is in the log.
func (l *Log) Sequence(ctx context.Context) error {
	if err := l.sequencing.Acquire(ctx, 1); err != nil {
		return budget.Unavailable(err)
	}
	defer l.sequencing.Release(1)
	newest, err := all(ctx, l, pgx.RowTo[int64], `SELECT id FROM log_queue ORDER BY id DESC LIMIT 1`)
	if err != nil || len(newest) == 0 {
		return err
	}
	for {
		batches, err := all(ctx, l, pgx.RowToStructByPos[batch], selectBatches, newest[0], maxBatches, maxEvents)
		if err != nil || len(batches) == 0 {
			return err
		}
		stored, err := l.logBatches(ctx, batches)
		if err != nil || (stored && batches[len(batches)-1].ID == newest[0]) {
			return err
		}
	}
}

const selectBatches = `
SELECT id, accounts, last_seqs FROM (
    SELECT *, sum(events) OVER (ORDER BY id) - events AS earlier FROM log_queue WHERE id <= $1 ORDER BY id LIMIT $2) oldest
WHERE earlier < $3 ORDER BY id`

// Lag returns how long the oldest event that is not in the log has waited, or 0 if there is none.
func (l *Log) Lag(ctx context.Context, now time.Time) (time.Duration, error) {
	oldest, err := all(ctx, l, pgx.RowTo[time.Time], `SELECT at FROM log_queue ORDER BY id LIMIT 1`)
	if len(oldest) == 0 {
		return 0, err
	}
	return max(0, now.Sub(oldest[0])), nil
}

// logBatches runs one round, and reports false if another replica's round came first.
// The head is read before the events, so whatever was logged in between makes it lose.
func (l *Log) logBatches(ctx context.Context, batches []batch) (bool, error) {
	head, err := l.Head(ctx)
	if err != nil {
		return false, err
	}
	r, err := newRound(head.Size, l.hashes(ctx))
	if err != nil {
		return false, err
	}
	ids, accounts, lastSeqs := merge(batches)
	var event auditlog.Event
	rows, _ := l.pool.Query(ctx, selectUnlogged, afresh(accounts, lastSeqs)...) // ForEachRow reports the error
	if _, err := pgx.ForEachRow(rows, leafFields(&event), func() error { return r.add(&event) }); err != nil {
		return false, budget.Unavailable(err)
	}
	return l.store(ctx, r, ids)
}

func merge(batches []batch) (ids []int64, accounts []string, lastSeqs []int64) {
	last := map[string]int64{}
	for _, b := range batches {
		ids = append(ids, b.ID)
		for i, account := range b.Accounts {
			last[account] = max(last[account], b.LastSeqs[i])
		}
	}
	accounts = slices.Sorted(maps.Keys(last))
	for _, account := range accounts {
		lastSeqs = append(lastSeqs, last[account])
	}
	return ids, accounts, lastSeqs
}

// Each account goes on from its last logged event, so its order does not rest on the
// queue's, and a batch that is queued twice is logged once.
const selectUnlogged = `
SELECT ` + leafColumns + ` FROM unnest($1::text[], $2::bigint[]) AS queued(account, last_seq), LATERAL (
    SELECT * FROM events WHERE account = queued.account AND seq <= queued.last_seq
    AND seq > coalesce((SELECT last_seq FROM log_runs WHERE account = queued.account ORDER BY last_seq DESC LIMIT 1), 0)
    ORDER BY seq OFFSET 0) e`

// One statement stores all of a round or none. Its commit is always flushed, since a
// round that was signed and then lost would fork the log.
const insertRound = `
WITH round AS (
    INSERT INTO log_rounds (first_hash, tree_size, hashes) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING 1
), runs AS (
    INSERT INTO log_runs (account, first_seq, last_seq, first_leaf)
    SELECT run.* FROM round, unnest($4::text[], $5::bigint[], $6::bigint[], $7::bigint[]) AS run
), done AS (
    DELETE FROM log_queue WHERE id = ANY($8) AND EXISTS (SELECT FROM round)
)
SELECT set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true) FROM round`

func (l *Log) store(ctx context.Context, r *round, batchIDs []int64) (bool, error) {
	if len(r.hashes) == 0 {
		_, err := l.pool.Exec(ctx, `DELETE FROM log_queue WHERE id = ANY($1)`, afresh(batchIDs)...)
		return true, budget.Unavailable(err)
	}
	result, err := l.pool.Exec(ctx, insertRound, afresh(r.firstHash, r.size, r.hashes, r.accounts, r.firstSeqs, r.lastSeqs, r.firstLeaves, batchIDs)...)
	return result.RowsAffected() == 1, budget.Unavailable(err)
}
