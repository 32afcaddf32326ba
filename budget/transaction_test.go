package budget

import (
	"testing"

	"github.com/jackc/pgx/v5"
)

// The lock and the isolation level cover for each other, so no outcome shows that one of them is gone.
func TestADecisionIsMadeUnderTheLockAndSerializable(t *testing.T) {
	w := newWorld(t)
	held, err := run(t.Context(), w.Ledger, func(b *book) { b.accounts.want("alice") }, func(*book) ([]string, error) {
		return all(t.Context(), w.Ledger, pgx.RowTo[string], `
			SELECT DISTINCT relation::regclass || ' ' || mode FROM pg_locks
			WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND granted
			  AND (relation::regclass::text, mode) IN (('writer_turn', 'ExclusiveLock'), ('accounts', 'SIReadLock')) ORDER BY 1`)
	})
	w.check(err)
	w.equal("the writer's locks", held, []string{"accounts SIReadLock", "writer_turn ExclusiveLock"})
}
