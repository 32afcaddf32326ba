package budget

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

const (
	selectAttempts = `
SELECT account, id, seq, created_at, client, transaction_id, cart, payee_id, amount, currency, mandate_ids,
       state, late, deadline, processor, payment_id, details
FROM attempts`
	isLive = `state IN ('review', 'pending', 'submitted', 'unknown', 'succeeded')`
)

func scanAttempt(row pgx.CollectableRow) (*Attempt, error) {
	var a Attempt
	return &a, row.Scan(&a.Account, &a.ID, &a.Seq, fromTime{&a.CreatedAt}, &a.Client, &a.TransactionID, &a.Cart, &a.PayeeID,
		&a.Amount.Minor, &a.Amount.Currency, &a.MandateIDs,
		(*string)(&a.State), &a.Late, fromTime{&a.Deadline}, &a.Processor, &a.PaymentID, fromJSON{&a.AttemptDetails})
}

// Each ORDER BY can be met by one index only, and so names it.
var (
	attemptsByKey   = forEachKey("text", selectAttempts+` WHERE account = key.account AND id = key.id ORDER BY id`)
	liveByPurchase  = forEachKey("text", selectAttempts+` WHERE account = key.account AND transaction_id = key.id AND `+isLive+byPlace)
	liveByCart      = forEachKey("text", selectAttempts+` WHERE account = key.account AND cart = key.id AND cart <> '' AND `+isLive+byPlace)
	unknownByAmount = selectAttempts + ` WHERE account = $1 AND payee_id = $2 AND amount = $3 AND state = 'unknown' ORDER BY currency`
)

const byPlace = ` ORDER BY CASE WHEN late THEN id ELSE '' END`

func (tx *transaction) loadAttempts() {
	b := tx.book
	tx.loadAttemptsBy(attemptsByKey, b.attempts.takeWanted())
	tx.loadAttemptsBy(liveByPurchase, b.purchases.takeWanted())
	tx.loadAttemptsBy(liveByCart, b.carts.takeWanted())
	for _, like := range b.unknowns.takeWanted() {
		query(tx, unknownByAmount, []any{like.account, like.payeeID, like.amount.Minor}, scanAttempt, b.loaded)
	}
}

func (tx *transaction) loadAttemptsBy(sql string, keys []Key) {
	if len(keys) > 0 {
		query(tx, sql, keyColumns(keys), scanAttempt, tx.book.loaded)
	}
}

const (
	insertAttempts = `
INSERT INTO attempts (account, id, seq, created_at, client, transaction_id, cart, payee_id, amount, currency, mandate_ids,
                      state, late, deadline, processor, payment_id, details)
SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::bigint[]), unnest($4::timestamptz[]), unnest($5::text[]),
       unnest($6::text[]), unnest($7::text[]), unnest($8::text[]), unnest($9::bigint[]), unnest($10::text[]),
       string_to_array(unnest($11::text[]), ' '), unnest($12::text[]), unnest($13::boolean[]), unnest($14::timestamptz[]),
       unnest($15::text[]), unnest($16::text[]), unnest($17::json[])`
	updateAttempts = `
ON CONFLICT (account, id) DO UPDATE
SET state = excluded.state, late = excluded.late, deadline = excluded.deadline,
    processor = excluded.processor, payment_id = excluded.payment_id, details = excluded.details`
)

func (tx *transaction) storeAttempts() {
	store(tx, &tx.book.attempts, insertAttempts, updateAttempts, func(rows []*Attempt) []any {
		return []any{
			column(rows, func(a *Attempt) string { return a.Account }),
			column(rows, func(a *Attempt) string { return a.ID }),
			column(rows, func(a *Attempt) int64 { return a.Seq }),
			column(rows, func(a *Attempt) time.Time { return a.CreatedAt }),
			column(rows, func(a *Attempt) string { return a.Client }),
			column(rows, func(a *Attempt) string { return a.TransactionID }),
			column(rows, func(a *Attempt) string { return a.Cart }),
			column(rows, func(a *Attempt) string { return a.PayeeID }),
			column(rows, func(a *Attempt) int64 { return a.Amount.Minor }),
			column(rows, func(a *Attempt) string { return a.Amount.Currency }),
			column(rows, func(a *Attempt) string { return joinIDs(a.MandateIDs) }),
			column(rows, func(a *Attempt) string { return string(a.State) }),
			column(rows, func(a *Attempt) bool { return a.Late }),
			column(rows, func(a *Attempt) pgtype.Timestamptz { return nullIfZero(a.Deadline) }),
			column(rows, func(a *Attempt) string { return a.Processor }),
			column(rows, func(a *Attempt) string { return a.PaymentID }),
			column(rows, func(a *Attempt) string { return toJSON(&a.AttemptDetails) }),
		}
	})
}

// tally sums an account's stored attempts of a period, but for some. The cap keeps totals from overflowing.
func (tx *transaction) tally(account string, from, until time.Time, except []string) (tallies []tally) {
	scan := func(row pgx.CollectableRow) (t tally, err error) {
		err = row.Scan((*string)(&t.state), &t.amount.Currency, &t.amount.Minor, &t.count)
		return t, err
	}
	query(tx, `
		SELECT state, currency, least(sum(amount), 1e18)::bigint, count(*)
		FROM (SELECT * FROM attempts WHERE account = $1 AND seq > 0 AND created_at > $2 AND created_at <= $3 ORDER BY created_at) AS period
		WHERE id <> ALL($4) GROUP BY state, currency`,
		[]any{account, from, until, except}, scan, func(t tally) { tallies = append(tallies, t) })
	tx.send()
	return tallies
}

func (l *Ledger) overdue(ctx context.Context, now time.Time) ([]Key, error) {
	return all(ctx, l, pgx.RowToStructByPos[Key],
		`SELECT account, id FROM attempts WHERE deadline <= $1 ORDER BY deadline LIMIT $2`, now, maxBatch)
}

// Named returns the attempts that an id or any form of reference names. There is more than one
// only for the jwt form of a JWT that holds several closed mandates.
func (l *Ledger) Named(ctx context.Context, name string) ([]Attempt, error) {
	keys, err := all(ctx, l, scanKey, `SELECT account, attempt_id FROM attempt_routes WHERE name = $1`, name)
	if err != nil {
		return nil, err
	}
	attempts := make([]Attempt, len(keys))
	for i, key := range keys {
		if attempts[i], err = followRoute(ctx, l, scanAttempt, selectAttempts, *key); err != nil {
			return nil, err
		}
	}
	return attempts, nil
}
