package pgtest

import (
	"context"
	"sync"
	"testing"

	"github.com/mandated-ap2/mandated/migrations"
)

// changingCluster keeps this process's tests from deadlocking over Citus's metadata.
var changingCluster sync.Mutex

// Sharded reports whether the tests run on Citus.
func Sharded(t testing.TB) bool { return current(t).citus }

// shardedURL gives a test a schema, since Citus spreads no new database to its workers.
func (s *server) shardedURL(t testing.TB) string {
	t.Helper()
	changingCluster.Lock()
	defer changingCluster.Unlock()
	ctx, name := context.Background(), newName()
	check(t, "create a schema", s.exec("CREATE SCHEMA "+name))
	t.Cleanup(func() {
		changingCluster.Lock()
		defer changingCluster.Unlock()
		check(t, "drop a schema", s.exec("DROP SCHEMA "+name+" CASCADE"))
	})
	query := s.address.Query()
	query.Set("search_path", name)
	address := withQuery(*s.address, query)
	pool := Connect(t, address)
	defer pool.Close()
	check(t, "migrate", migrations.Apply(ctx, pool))
	check(t, "distribute", migrations.Distribute(ctx, pool, 0))
	return address
}
