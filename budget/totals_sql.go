package budget

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/mandate"
)

func (tx *transaction) storeTotals() {
	rows := slices.DeleteFunc(tx.book.totals.rows, func(c *totalChange) bool { return c.count == 0 && c.minor == 0 })
	if len(rows) > 0 {
		tx.next.Queue(`INSERT INTO total_changes (accounts, days, states, names, counts, amounts) VALUES ($1, $2, $3, $4, $5, $6)`,
			column(rows, func(c *totalChange) string { return c.account }),
			column(rows, func(c *totalChange) time.Time { return c.day }),
			column(rows, func(c *totalChange) string { return string(c.state) }),
			column(rows, func(c *totalChange) string { return c.name }),
			column(rows, func(c *totalChange) int64 { return c.count }),
			column(rows, func(c *totalChange) int64 { return c.minor }))
	}
}

const eachChange = `unnest(accounts, days, states, names, counts, amounts) AS change(account, day, state, name, count, amount)`

// Replicas take different changes, and lock totals in one order.
const foldTotals = `
WITH taken AS (
    DELETE FROM total_changes WHERE ctid = ANY(ARRAY(SELECT ctid FROM total_changes LIMIT 5000 FOR UPDATE SKIP LOCKED)) RETURNING *)
INSERT INTO totals (account, day, state, name, count, amount)
SELECT coalesce(account, ''), day, state, name, sum(count), sum(amount) FROM taken, ` + eachChange + `
GROUP BY day, state, name, ROLLUP (account) HAVING sum(count) <> 0 OR sum(amount) <> 0 ORDER BY 1, 2, 3, 4
ON CONFLICT (account, day, state, name) DO UPDATE SET count = totals.count + excluded.count, amount = totals.amount + excluded.amount`

// FoldTotals adds up what batches have appended. [Ledger.Totals] is exact without it, but
// stays quick only if it is called every second or so. Any number of replicas may call it at once.
func (l *Ledger) FoldTotals(ctx context.Context) error {
	return Unavailable(pgx.BeginTxFunc(ctx, l.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL jit = off; SET LOCAL synchronous_commit = off`); err != nil { // a lost fold is done again
			return err
		}
		_, err := tx.Exec(ctx, foldTotals, pgx.QueryExecModeCacheDescribe)
		return err
	}))
}

// Totals returns what is held, and what settled or was refused from a day on, for one account or with "" for all.
func (l *Ledger) Totals(ctx context.Context, account string, from time.Time) ([]Total, error) {
	return all(ctx, l, pgx.RowToStructByPos[Total], `
		SELECT day, state, name, sum(count)::bigint, least(sum(amount), $4::bigint)::bigint
		FROM (SELECT day, state, name, count, amount FROM totals WHERE account = $1 AND day >= $2
		      UNION ALL
		      SELECT day, state, name, count, amount FROM totals WHERE account = $1 AND day = $3 AND day < $2
		      UNION ALL
		      SELECT day, state, name, count, amount FROM total_changes, `+eachChange+`
		      WHERE $1 IN (account, '') AND (day >= $2 OR day = $3)) AS parts
		GROUP BY day, state, name HAVING sum(count) <> 0 ORDER BY name, day, state`,
		account, from, dayOfHolds, int64(mandate.MaxMinor))
}
