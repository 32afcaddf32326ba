package sequencer

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/budget"
)

// A round takes at most maxBatches from the queue, and stops once it has maxEvents.
const (
	maxBatches = 1000
	maxEvents  = 5000
)

// Sequence returns once every event committed before the call is in the log. It goes through
// the queue once: a batch with an event that cannot be read yet stays there for the next call.
func (l *Log) Sequence(ctx context.Context) error {
	if err := l.sequencing.Acquire(ctx, 1); err != nil {
		return budget.Unavailable(err)
	}
	defer l.sequencing.Release(1)
	newest, err := all(ctx, l, pgx.RowTo[int64], `SELECT id FROM log_queue ORDER BY id DESC LIMIT 1`)
	if err != nil || len(newest) == 0 {
		return err
	}
	for after := int64(0); after < newest[0]; {
		batches, err := all(ctx, l, pgx.RowToStructByPos[batch], selectBatches, after, newest[0], maxBatches, maxEvents)
		if err != nil || len(batches) == 0 {
			return err
		}
		stored, err := l.logBatches(ctx, batches)
		if err != nil {
			return err
		}
		if stored {
			after = batches[len(batches)-1].ID
		}
	}
	return nil
}

const selectBatches = `
SELECT id, accounts, last_seqs FROM (
    SELECT *, sum(events) OVER (ORDER BY id) - events AS earlier FROM log_queue WHERE id > $1 AND id <= $2 ORDER BY id LIMIT $3) oldest
WHERE earlier < $4 ORDER BY id`

// logBatches runs one round, and reports false if another replica's round came first.
// The head is read before the rest, so whatever was logged in between makes it lose.
func (l *Log) logBatches(ctx context.Context, batches []batch) (bool, error) {
	head, err := l.Head(ctx)
	if err != nil {
		return false, err
	}
	r, err := newRound(head.Size, l.hashes(ctx))
	if err != nil {
		return false, err
	}
	done, err := l.fill(ctx, r, batches)
	if err != nil {
		return false, err
	}
	if stored, err := l.store(ctx, r, done); stored || err != nil {
		return stored, err
	}
	later, err := l.Head(ctx)
	if err == nil && later.Size == head.Size {
		err = fmt.Errorf("%w: it has hashes past its %d entries", ErrDamaged, head.Size)
	}
	return false, err
}

// fill adds the batches' readable events to a round, and returns the ids of the batches that it completes.
//
// An account's transactions each update its row, so its events become readable in order. One that is
// missing before a readable one has been deleted: the account goes on, and an audit names the gap.
func (l *Log) fill(ctx context.Context, r *round, batches []batch) (done []int64, err error) {
	logged, unlogged, err := l.positions(ctx, merge(batches))
	if err != nil {
		return nil, err
	}
	err = l.eachEvent(ctx, unlogged, withoutTexts, func(e *storedEvent) error {
		logged[e.Account] = e.Seq
		return r.add(&e.Event)
	})
	for _, b := range batches {
		if logged.covers(b) {
			done = append(done, b.ID)
		}
	}
	return done, err
}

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
		_, err := l.pool.Exec(ctx, `DELETE FROM log_queue WHERE id = ANY($1)`, budget.Afresh(batchIDs)...)
		return true, budget.Unavailable(err)
	}
	accounts, firstSeqs, lastSeqs, firstLeaves := columnsOf(r.runs)
	result, err := l.pool.Exec(ctx, insertRound, budget.Afresh(r.firstHash, r.size, r.hashes, accounts, firstSeqs, lastSeqs, firstLeaves, batchIDs)...)
	return result.RowsAffected() == 1, budget.Unavailable(err)
}
