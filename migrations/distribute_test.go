package migrations_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/migrations"
)

// breaches are queries for what Citus would refuse, or would get wrong without a word.
var breaches = map[string]string{
	`is sharded, but has no such key of the type text COLLATE "C"`: `
		SELECT name FROM shard_keys WHERE name NOT IN (
			SELECT name FROM sharded WHERE attnotnull AND atttypid = 'text'::regtype AND attcollation = '"C"'::regcollation)`,
	"has no primary key, which moving a shard needs": `
		SELECT name FROM sharded WHERE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indisprimary)`,
	"has a unique key that does not start with its shard key": `
		SELECT name FROM sharded JOIN pg_index ON indrelid = attrelid WHERE (indisunique OR indisexclusion) AND indkey[0] <> attnum`,
	"has a trigger or a foreign key": `SELECT name FROM sharded JOIN pg_trigger ON tgrelid = attrelid`,
	"takes values from a sequence": `
		SELECT name FROM sharded s JOIN pg_attribute a USING (attrelid)
		WHERE NOT a.attisdropped AND a.attnum > 0 AND pg_get_serial_sequence(name, a.attname) IS NOT NULL`,
	"has rows for each account, but is neither sharded nor known to stay on the coordinator": `
		SELECT table_name::text FROM information_schema.columns
		WHERE table_schema = current_schema() AND column_name = 'account' AND table_name NOT IN (SELECT name FROM sharded)
		  AND table_name NOT IN ('api_keys', 'log_runs', 'totals')`,
}

func TestTheSchemaKeepsCitussRules(t *testing.T) {
	const views = `
		WITH shard_keys AS (SELECT key AS name, value AS key FROM jsonb_each_text($1)),
		sharded AS (SELECT name, pg_attribute.* FROM shard_keys JOIN pg_attribute ON attrelid = to_regclass(name) AND attname = key) `
	pool := pgtest.Connect(t, pgtest.EmptyURL(t, "UTF8"))
	if err := migrations.Apply(t.Context(), pool); err != nil {
		t.Fatal(err)
	}
	for breach, sql := range breaches {
		rows, _ := pool.Query(t.Context(), views+sql, migrations.ShardKeys()) // CollectRows reports the error
		if tables, err := pgx.CollectRows(rows, pgx.RowTo[string]); err != nil || len(tables) > 0 {
			t.Errorf("%v %s (error %v)", tables, breach, err)
		}
	}
}

func TestDistributingNeedsCitus(t *testing.T) {
	err := migrations.Distribute(t.Context(), pgtest.Connect(t, pgtest.EmptyURL(t, "UTF8")), 4)
	if err == nil || !strings.Contains(err.Error(), "CREATE EXTENSION citus") {
		t.Errorf("Distribute = %v, want advice to install Citus", err)
	}
}
