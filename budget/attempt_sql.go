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

func (tx *transaction) loadAttempts() {
	b := tx.book
	tx.loadAttemptsBy(b.attempts.takeWanted(), `AS wanted(account, id) USING (account, id)`)
	tx.loadAttemptsBy(b.purchases.takeWanted(), `AS wanted(account, transaction_id) USING (account, transaction_id) WHERE `+isLive)
	tx.loadAttemptsBy(b.carts.takeWanted(), `AS wanted(account, cart) USING (account, cart) WHERE cart <> '' AND `+isLive)
	for _, like := range b.unknowns.takeWanted() {
		query(tx, selectAttempts+` WHERE account = $1 AND payee_id = $2 AND amount = $3 AND state = 'unknown'`,
			[]any{like.account, like.payeeID, like.amount.Minor}, scanAttempt, b.loaded)
	}
}

func (tx *transaction) loadAttemptsBy(keys []Key, join string) {
	if len(keys) > 0 {
		query(tx, selectAttempts+` JOIN unnest($1::text[], $2::text[]) `+join, keyColumns(keys), scanAttempt, tx.book.loaded)
	}
}

// Updates go first: a release makes room, in the unique indexes, for the purchase's next attempt.
func (tx *transaction) storeAttempts() {
	if rows := tx.book.attempts.changed(updated); len(rows) > 0 {
		tx.next.Queue(`
			UPDATE attempts SET state = new.state, late = new.late, deadline = new.deadline,
				processor = new.processor, payment_id = new.payment_id, details = new.details
			FROM unnest($1::text[], $2::text[], $3::text[], $4::boolean[], $5::timestamptz[], $6::text[], $7::text[], $8::json[])
				AS new(account, id, state, late, deadline, processor, payment_id, details)
			WHERE attempts.account = new.account AND attempts.id = new.id`, changingColumns(rows)...)
	}
	if rows := tx.book.attempts.changed(inserted); len(rows) > 0 {
		tx.next.Queue(`
			INSERT INTO attempts (account, id, state, late, deadline, processor, payment_id, details,
				seq, created_at, client, transaction_id, cart, payee_id, amount, currency, mandate_ids)
			SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::text[]), unnest($4::boolean[]), unnest($5::timestamptz[]),
				unnest($6::text[]), unnest($7::text[]), unnest($8::json[]), unnest($9::bigint[]), unnest($10::timestamptz[]),
				unnest($11::text[]), unnest($12::text[]), unnest($13::text[]), unnest($14::text[]), unnest($15::bigint[]),
				unnest($16::text[]), string_to_array(unnest($17::text[]), ' ')`, append(changingColumns(rows), fixedColumns(rows)...)...)
	}
}

func changingColumns(rows []*Attempt) []any {
	return append(keyColumns(column(rows, func(a *Attempt) Key { return a.Key })),
		column(rows, func(a *Attempt) string { return string(a.State) }),
		column(rows, func(a *Attempt) bool { return a.Late }),
		column(rows, func(a *Attempt) pgtype.Timestamptz { return nullIfZero(a.Deadline) }),
		column(rows, func(a *Attempt) string { return a.Processor }),
		column(rows, func(a *Attempt) string { return a.PaymentID }),
		column(rows, func(a *Attempt) string { return toJSON(&a.AttemptDetails) }))
}

func fixedColumns(rows []*Attempt) []any {
	return []any{
		column(rows, func(a *Attempt) int64 { return a.Seq }),
		column(rows, func(a *Attempt) time.Time { return a.CreatedAt }),
		column(rows, func(a *Attempt) string { return a.Client }),
		column(rows, func(a *Attempt) string { return a.TransactionID }),
		column(rows, func(a *Attempt) string { return a.Cart }),
		column(rows, func(a *Attempt) string { return a.PayeeID }),
		column(rows, func(a *Attempt) int64 { return a.Amount.Minor }),
		column(rows, func(a *Attempt) string { return a.Amount.Currency }),
		column(rows, func(a *Attempt) string { return joinIDs(a.MandateIDs) }),
	}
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
		if attempts[i], err = one(ctx, l, scanAttempt, selectAttempts+` WHERE account = $1 AND id = $2`, key.Account, key.ID); err != nil {
			return nil, err
		}
	}
	return attempts, nil
}
