package budget

import (
	"context"

	"github.com/jackc/pgx/v5"
)

var ordersByKey = forEachKey("text", `SELECT account, transaction_id, details FROM orders WHERE account = key.account AND transaction_id = key.id ORDER BY transaction_id`)

func scanOrder(row pgx.CollectableRow) (*order, error) {
	var o order
	return &o, row.Scan(&o.Account, &o.ID, fromJSON{&o})
}

func (tx *transaction) loadOrders() {
	orders := &tx.book.orders
	if keys := orders.takeWanted(); len(keys) > 0 {
		query(tx, ordersByKey, keyColumns(keys), scanOrder, func(o *order) { orders.put(o.Key, o) })
	}
}

const (
	insertOrders = `
INSERT INTO orders (account, transaction_id, details)
SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::json[])`
	updateOrders = `
ON CONFLICT (account, transaction_id) DO UPDATE SET details = excluded.details`
)

func (tx *transaction) storeOrders() {
	store(tx, &tx.book.orders, insertOrders, updateOrders, func(rows []*order) []any {
		return append(keyColumns(column(rows, func(o *order) Key { return o.Key })), column(rows, func(o *order) string { return toJSON(o) }))
	})
}

// attemptsOfTransaction looks in every account. If there are many, it prefers the accepted and the new.
func (l *Ledger) attemptsOfTransaction(ctx context.Context, transactionID string) ([]Key, error) {
	return all(ctx, l, pgx.RowToStructByPos[Key], `
		SELECT account, id FROM attempts WHERE transaction_id = $1 AND seq > 0
		ORDER BY state = 'refused', created_at DESC LIMIT $2`, transactionID, maxBatch)
}
