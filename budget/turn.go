package budget

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
)

// A turn is a table that a writer locks before its snapshot, so that writers queue rather
// than abort each other. On Citus each worker has one, and everyTurn includes them all.
//
// Turns are for speed. The invariants stand on the isolation level, on the account's
// row that each change updates, and on unique keys.
type turn string

const everyTurn turn = "writer_turn"

// byTurn splits a batch by the worker that holds each job's account. It keeps the batch
// whole if a job cannot be placed or changes the whole service: that one waits for every worker anyway.
func (l *Ledger) byTurn(batch []*job) map[turn][]*job {
	if !l.sharded.Load() {
		return map[turn][]*job{everyTurn: batch}
	}
	ctx, cancel := context.WithTimeout(context.Background(), placementTimeout)
	defer cancel()
	turns, err := l.turnsOf(ctx, column(batch, (*job).home))
	if err != nil || slices.Contains(turns, everyTurn) { // if the database is in trouble, the transaction will say so
		return map[turn][]*job{everyTurn: batch}
	}
	parts := map[turn][]*job{}
	for i, j := range batch {
		parts[turns[i]] = append(parts[turns[i]], j)
	}
	return parts
}

// A home is the first account that a job gathers or, if it has yet to learn that, its first route.
type home struct{ account, route string }

func (j *job) home() (h home) {
	b := newBook(nil, func() {})
	j.gather(b)
	if len(b.accounts.wanted) > 0 {
		h.account = b.accounts.wanted[0]
	} else if len(b.routes.wanted) > 0 {
		h.route = b.routes.wanted[0]
	}
	return h
}

const selectTurns = `
SELECT coalesce((
    SELECT to_regclass('writer_turn_' || min(groupid))::text FROM pg_dist_placement
    WHERE shardid = (SELECT get_shard_id_for_distribution_column('accounts', account)) AND account <> ''), 'writer_turn')
FROM unnest($1::text[]) WITH ORDINALITY AS wanted(account, place) ORDER BY place`

func (l *Ledger) turnsOf(ctx context.Context, homes []home) ([]turn, error) {
	accounts := column(homes, func(h home) string { return h.account })
	names := column(homes, func(h home) string { return h.route })
	if slices.Max(names) != "" {
		routes, err := all(ctx, l, scanRoute, selectRoutes, names)
		if err != nil {
			return nil, err
		}
		for i, name := range names {
			if found := slices.IndexFunc(routes, func(r route) bool { return r.name == name }); found >= 0 {
				accounts[i] = routes[found].to.Account
			}
		}
	}
	return all(ctx, l, pgx.RowTo[turn], selectTurns, accounts)
}
