package migrations

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A sharded table is spread over Citus's workers by one column. Every other table stays on the coordinator.
type sharded struct{ table, key string }

var shardedTables = []sharded{
	{"accounts", "account"},
	{"mandates", "account"},
	{"attempts", "account"},
	{"orders", "account"},
	{"payees", "account"},
	{"events", "account"},
	{"exceptions", "account"},
	{"outbox", "account"},
	{"quotes", "account"},
	{"stripe_charges", "account"},
	{"stripe_events", "account"},
	{"attempt_routes", "name"},
	{"mandate_routes", "id"},
}

// Distribute spreads a migrated database, with its data, over the workers of a Citus
// cluster. It converts everything or nothing, and payments wait meanwhile. Run again, it
// leaves sharded tables as they are, and lets writers work in parallel on workers that are new.
// If shards is 0, each worker gets two: a batch pays for every shard that it touches.
func Distribute(ctx context.Context, pool *pgxpool.Pool, shards int) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		workers, err := workerGroups(ctx, tx)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `LOCK TABLE writer_turn; SET LOCAL citus.multi_shard_modify_mode = sequential; SET LOCAL statement_timeout = 0`); err != nil {
			return err
		}
		for _, s := range shardedTables {
			if err := s.distribute(ctx, tx, cmp.Or(shards, 2*len(workers))); err != nil {
				return fmt.Errorf("shard the table %s: %w", s.table, err)
			}
		}
		for _, group := range workers {
			// Locking writer_turn locks these too.
			if _, err := tx.Exec(ctx, fmt.Sprintf(`CREATE TABLE IF NOT EXISTS writer_turn_%d () INHERITS (writer_turn)`, group)); err != nil {
				return err
			}
		}
		_, err = tx.Exec(ctx, `UPDATE service SET sharded = true`)
		return err
	})
}

func workerGroups(ctx context.Context, tx pgx.Tx) ([]int, error) {
	var installed bool
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')`).Scan(&installed); err != nil {
		return nil, err
	}
	if !installed {
		return nil, errors.New("this database has no Citus: run CREATE EXTENSION citus on the coordinator and on each worker")
	}
	rows, _ := tx.Query(ctx, `SELECT groupid FROM pg_dist_node WHERE groupid <> 0 AND isactive AND noderole = 'primary'`) // CollectRows reports the error
	groups, err := pgx.CollectRows(rows, pgx.RowTo[int])
	if err == nil && len(groups) == 0 {
		return nil, errors.New("this Citus has no workers: add them with citus_add_node")
	}
	return groups, err
}

func (s sharded) distribute(ctx context.Context, tx pgx.Tx, shards int) error {
	var done bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = $1::text::regclass)`, s.table).Scan(&done)
	if err != nil || done {
		return err
	}
	if first := shardedTables[0]; s == first {
		_, err = tx.Exec(ctx, `SELECT create_distributed_table($1::text::regclass, $2, shard_count => $3)`, s.table, s.key, shards)
	} else {
		_, err = tx.Exec(ctx, `SELECT create_distributed_table($1::text::regclass, $2, colocate_with => $3)`, s.table, s.key, first.table)
	}
	if err == nil {
		_, err = tx.Exec(ctx, `SELECT truncate_local_data_after_distributing_table($1::text::regclass)`, s.table)
	}
	return err
}
