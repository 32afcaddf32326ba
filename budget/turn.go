package budget

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// A turn is a table that a writer locks before its snapshot, so that writers queue rather
// than abort each other. On Citus each worker has one, and everyTurn includes them all.
//
// Turns are for speed. The invariants stand on the isolation level, on the account's
// row that each change updates, and on unique keys.
type turn string

const everyTurn turn = "writer_turn"

// A part is the jobs that share a transaction.
type part struct {
	jobs []*job
	turn turn
	// Workers' parts share the routes, and would abort each other if their transactions read
	// them. So they are read beforehand. Routes never change. To add one that has been added
	// since fails the part on a unique key, whereupon it runs again as a whole; an operation that
	// adds none must be right without the newest.
	routes map[string][]Key
	owners map[string]*Key
}

func whole(jobs []*job) part { return part{jobs: jobs, turn: everyTurn} }

const splitTimeout = 2 * time.Second

// split divides a batch by the Citus worker that holds each job's account. It keeps the batch whole
// if a job has no account or changes the whole service, since that one waits for every worker anyway.
func (l *Ledger) split(batch []*job) []part {
	if !l.sharded.Load() {
		return []part{whole(batch)}
	}
	ctx, cancel := context.WithTimeout(context.Background(), splitTimeout)
	defer cancel()
	routed, accounts, err := l.route(ctx, batch)
	var turns []turn
	if err == nil && !slices.Contains(accounts, serviceAccount) {
		turns, err = all(ctx, l, pgx.RowTo[turn], selectTurns, accounts)
	}
	if err != nil || turns == nil { // if the database is in trouble, the transaction will say so
		return []part{whole(batch)}
	}
	jobs := map[turn][]*job{}
	for i, j := range batch {
		jobs[turns[i]] = append(jobs[turns[i]], j)
	}
	var parts []part
	for t, its := range jobs {
		parts = append(parts, part{jobs: its, turn: t, routes: routed.routes, owners: routed.owners})
	}
	return parts
}

// route reads a batch's routes, and returns the first account that each job then asks for.
// A job that knows its account should ask for it, or its batch is not split.
func (l *Ledger) route(ctx context.Context, batch []*job) (routed part, accounts []string, err error) {
	err = l.withTransaction(ctx, func(tx *transaction) {
		b := tx.book
		for _, j := range batch {
			j.gather(b)
		}
		tx.loadRoutes()
		tx.send()
		routed = part{routes: maps.Clone(b.routes.rows), owners: maps.Clone(b.owners.rows)}
		for _, j := range batch {
			b.accounts = shelf[string, *Account]{}
			j.gather(b)
			accounts = append(accounts, append(b.accounts.wanted, serviceAccount)[0])
		}
	})
	return routed, accounts, err
}

// A worker that was added since the last "migrate --distribute" has no turn of its own.
const selectTurns = `
SELECT coalesce((
    SELECT to_regclass('writer_turn_' || min(groupid))::text FROM pg_dist_placement
    WHERE shardid = (SELECT get_shard_id_for_distribution_column('accounts', account))), 'writer_turn')
FROM unnest($1::text[]) WITH ORDINALITY AS wanted(account, place) ORDER BY place`
