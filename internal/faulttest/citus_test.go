package faulttest

import (
	"flag"
	"math/rand/v2"
	"os/exec"

	"github.com/jackc/pgx/v5"
)

var (
	citusURL    = flag.String("citus", "", "postgres:// `URL` of an empty database on a Citus coordinator, to use in place of the embedded one")
	crashWorker = flag.String("crash-worker", "", "with -citus, a shell `command` that kills a worker and starts it again")
)

var citusStrikes = []strike{
	killReplica, cutAfterCommit,
	{"worker killed", func(c *cluster, _ *market, _ *rand.Rand) {
		c.outage.Lock()
		defer c.outage.Unlock()
		c.run(exec.CommandContext(c.t.Context(), "sh", "-c", *crashWorker))
	}},
	{"shard moved", (*cluster).moveShard},
}

// distribute shards the database while payments go on.
func (c *cluster) distribute() {
	c.run(c.command("migrate", "--distribute", "--database-url", *citusURL))
}

func (c *cluster) moveShard(_ *market, dice *rand.Rand) {
	conn := must(pgx.Connect(c.t.Context(), *citusURL))(c.t)
	defer conn.Close(c.t.Context())
	must(conn.Exec(c.t.Context(), `
		SELECT citus_move_shard_placement(shardid, source, target, 'auto') FROM (
			SELECT shardid, here.nodeid AS source, there.nodeid AS target
			FROM pg_dist_shard JOIN pg_dist_placement USING (shardid) JOIN pg_dist_node here USING (groupid)
			JOIN pg_dist_node there ON there.groupid NOT IN (0, here.groupid)
			WHERE logicalrelid = 'accounts'::regclass ORDER BY md5(shardid || $1) LIMIT 1) move`, string(rune('a'+dice.IntN(26)))))(c.t)
}
