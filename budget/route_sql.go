package budget

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

type route struct {
	name string
	to   Key
}

func scanRoute(row pgx.CollectableRow) (route, error) {
	var r route
	err := row.Scan(&r.name, &r.to.Account, &r.to.ID)
	return r, err
}

func routeColumns(routes []route) []any {
	return append(keyColumns(column(routes, func(r route) Key { return r.to })), column(routes, func(r route) string { return r.name }))
}

func scanKey(row pgx.CollectableRow) (*Key, error) {
	var key Key
	return &key, row.Scan(&key.Account, &key.ID)
}

const selectRoutes = `SELECT name, account, attempt_id FROM attempt_routes WHERE name = ANY($1)`

func (tx *transaction) loadRoutes() {
	routes, owners := &tx.book.routes, &tx.book.owners
	if names := routes.takeWanted(); len(names) > 0 {
		query(tx, selectRoutes, []any{names},
			scanRoute, func(r route) { routes.put(r.name, append(routes.rows[r.name], r.to)) })
	}
	if ids := owners.takeWanted(); len(ids) > 0 {
		query(tx, `SELECT account, id FROM mandate_routes WHERE id = ANY($1)`, []any{ids},
			scanKey, func(key *Key) { owners.put(key.ID, key) })
	}
}

// The primary keys here are what stops one attempt or mandate from entering two accounts.
func (tx *transaction) storeRoutes() {
	var routes []route
	for name, keys := range tx.book.newRoutes {
		for _, key := range keys {
			routes = append(routes, route{name, key})
		}
	}
	if len(routes) > 0 {
		tx.insert(`INSERT INTO attempt_routes (account, attempt_id, name) SELECT * FROM unnest($1::text[], $2::text[], $3::text[])`,
			routeColumns(routes)...)
	}
	if owners := tx.book.owners.changed(inserted); len(owners) > 0 {
		tx.insert(`INSERT INTO mandate_routes (account, id) SELECT * FROM unnest($1::text[], $2::text[])`,
			keyColumns(column(owners, func(key *Key) Key { return *key }))...)
	}
}

// followRoute is routedTo outside the writer. ErrNotFound would deny a payment that is being made.
func followRoute[R any](ctx context.Context, l *Ledger, scan pgx.RowToFunc[*R], selectRows string, to Key) (R, error) {
	row, err := one(ctx, l, scan, selectRows+` WHERE account = $1 AND id = $2`, to.Account, to.ID)
	if errors.Is(err, ErrNotFound) {
		err = Unavailable(errHalfCommitted)
	}
	return row, err
}
