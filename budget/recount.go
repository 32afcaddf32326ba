package budget

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A snapshot is kept short, since it holds back PostgreSQL's vacuum: it covers accounts
// up to one of these bounds. It never splits an account.
const (
	groupAccounts = 1000
	groupEvents   = 50_000
)

// A Difference is a stored value that is not what the records behind it imply.
type Difference struct {
	Account  string
	Subject  string // such as "mandate ID" or "event 7, mandate ID"
	Field    string
	Stored   string // "none" if the row or the value is missing
	Expected string
}

// Progress is how far a [Check] has come.
type Progress struct {
	Accounts    int64
	Events      int64
	TotalEvents int64 // when the check began, or Events if that is more
	Differences int64
}

// Check recomputes the ledger's counters from its attempts, and its attempts from its
// events. It calls found for each difference, and advanced as it goes.
//
// It only reads, and takes no lock that a payment waits for. Each account is judged
// in one snapshot, so payments may go on.
func Check(ctx context.Context, pool *pgxpool.Pool, found func(Difference), advanced func(Progress)) (Progress, error) {
	r := &recount{found: found}
	err := pool.QueryRow(ctx, `SELECT coalesce(sum(last_seq), 0) FROM accounts`).Scan(&r.TotalEvents)
	for r.from = new(""); err == nil && r.from != nil; {
		advanced(r.Progress)
		err = pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly},
			func(tx pgx.Tx) error { return r.checkGroup(ctx, tx) })
	}
	return r.Progress, Unavailable(err)
}

type recount struct {
	Progress
	found func(Difference)
	from  *string // where the next group starts; nil after the last
}

// Whatever the statistics say, the planner reads only the group's rows, and joins
// them by hashing or sorting, both of which spill to disk. Citus passes these on to its
// workers, over one connection to each, so that an account is still read in one snapshot.
const recountSettings = `
SET LOCAL citus.propagate_set_commands = local; SET LOCAL citus.multi_shard_modify_mode = sequential;
SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL enable_seqscan = off; SET LOCAL enable_nestloop = off;
SET LOCAL jit = off; SET LOCAL work_mem = '16MB'; SET LOCAL statement_timeout = 0; SET LOCAL timezone = 'UTC'`

func (r *recount) checkGroup(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, recountSettings); err != nil {
		return err
	}
	until, err := r.takeGroup(ctx, tx)
	if err != nil {
		return err
	}
	for _, c := range comparisons {
		var d Difference
		rows, _ := tx.Query(ctx, c.sql(), r.from, until) // ForEachRow reports the error
		if _, err := pgx.ForEachRow(rows, []any{&d.Account, &d.Subject, &d.Field, &d.Stored, &d.Expected}, func() error {
			r.Differences++
			r.found(d)
			return ctx.Err()
		}); err != nil {
			return fmt.Errorf("check %s: %w", c.name, err)
		}
	}
	r.from = until
	return nil
}

// takeGroup returns where the group ends, or nil if it is the last. Groups are
// ranges with no gaps between them, so rows whose account is missing are seen too.
func (r *recount) takeGroup(ctx context.Context, tx pgx.Tx) (*string, error) {
	type size struct {
		Account string
		Events  int64
	}
	rows, _ := tx.Query(ctx, `SELECT account, last_seq FROM accounts WHERE account >= $1 ORDER BY account LIMIT $2`, r.from, groupAccounts+1)
	sizes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[size])
	before := r.Events
	for i, s := range sizes {
		if i == groupAccounts || r.Events-before >= groupEvents {
			return &s.Account, err
		}
		if s.Account != serviceAccount {
			r.Accounts++
		}
		r.Events += s.Events
		r.TotalEvents = max(r.TotalEvents, r.Events)
	}
	return nil, err
}
