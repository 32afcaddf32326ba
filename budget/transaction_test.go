package budget

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/mandate"
)

// The lock and the isolation level cover for each other, so no outcome shows that one of them is gone.
func TestADecisionIsMadeUnderTheLockAndSerializable(t *testing.T) {
	w := newWorld(t)
	locks := `
		SELECT DISTINCT regexp_replace(relname, '_\d+$', '') || ' ' || mode AS held FROM pg_locks JOIN pg_class c ON c.oid = relation
		WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND granted AND relnamespace = $1::text::regnamespace`
	if pgtest.Sharded(t) {
		locks = `
			SELECT unnest(result::text[]) AS held
			FROM run_command_on_all_nodes(replace($$SELECT array(` + locks + `)$$, '$' || 1, quote_literal($1::text)))`
	}
	var schema string
	w.check(w.pool.QueryRow(t.Context(), `SELECT current_schema()`).Scan(&schema))
	held, err := run(t.Context(), w.Ledger, func(b *book) { b.accounts.want("alice") }, func(*book) ([]string, error) {
		return all(t.Context(), w.Ledger, pgx.RowTo[string], `
			SELECT DISTINCT held FROM (`+locks+`) l WHERE held IN ('writer_turn ExclusiveLock', 'accounts SIReadLock') ORDER BY 1`, schema)
	})
	w.check(err)
	w.equal("the writer's locks", held, []string{"accounts SIReadLock", "writer_turn ExclusiveLock"})
}

func TestABatchTakesOneTransactionForEachWorker(t *testing.T) {
	w := newWorld(t)
	workers := int64(1)
	if pgtest.Sharded(t) {
		w.check(w.pool.QueryRow(t.Context(), `
			SELECT count(DISTINCT groupid) FROM pg_dist_shard JOIN pg_dist_placement USING (shardid) WHERE logicalrelid = 'accounts'::regclass`).Scan(&workers))
	}
	var settlements []func()
	for range 16 {
		account := w.name("account")
		w.enrol(account, nil)
		d := w.present(w.payment(1).with(from(account)), ok)
		settlements = append(settlements, func() { w.report(d, paid(account), Applied) })
	}
	before := w.Stats()
	w.together(settlements...)
	w.equal("transactions, less the stalling one", w.Stats().Batches-before.Batches-1, workers)
}

func TestARouteThatShowsBeforeItsRowIsTriedAgain(t *testing.T) {
	w := unauditedWorld(t)
	m := w.budget(100)
	p := w.payment(1, m)
	w.present(p, ok)
	w.script(`DELETE FROM attempts; DELETE FROM mandates`)
	_, resent := w.Reserve(t.Context(), p)
	_, revoked := w.Revoke(t.Context(), "admin", m.id, "", w.processors)
	_, named := w.Named(t.Context(), p.Assessment.ID)
	_, read := w.Mandate(t.Context(), m.id)
	for _, err := range []error{resent, revoked, named, read} {
		w.equal(reasonOf(err)+" is unavailable", errors.Is(err, ErrUnavailable), true)
	}
}

func TestNoErrorIsSignedForARowThatShowsBeforeItsRoute(t *testing.T) {
	w := unauditedWorld(t)
	d := w.hold(1)
	w.script(`DELETE FROM attempt_routes`)
	w.equal("answer", reasonOf(w.MayRefuse(t.Context(), "alice", mandate.Identity{IDs: []string{d.Attempt.ID}})), "409 attempt_live")
}

// One that did not would make its whole batch wait for every Citus worker.
func TestAnOperationOnOneAccountNamesIt(t *testing.T) {
	w := newWorld(t)
	d := w.hold(1)
	ctx, idle := t.Context(), &Ledger{pool: w.pool, queue: make(chan *job, 1)}
	for name, operation := range map[string]func(){
		"HasPaid":        func() { _, _ = idle.HasPaid(ctx, "alice", "shop") },
		"Purchase":       func() { _, _ = idle.Purchase(ctx, "alice", d.Attempt.TransactionID) },
		"CloseException": func() { _, _ = idle.CloseException(ctx, "admin", Key{"alice", "any"}, "") },
		"ReportOrder":    func() { _, _ = idle.ReportOrder(ctx, OrderReport{TransactionID: d.Attempt.TransactionID}) },
		"Redeem":         func() { _, _ = idle.Redeem(ctx, w.redemption(d, "psp")) },
	} {
		go operation()
		j := <-idle.queue
		_, accounts, err := w.route(ctx, []*job{j})
		j.done <- ErrUnavailable
		w.check(err)
		w.equal(name, accounts, []string{"alice"})
	}
}

func TestALostPreparedStatementNamesThePooler(t *testing.T) {
	w := newWorld(t)
	_, err := w.pool.Exec(t.Context(), `EXECUTE lost`)
	w.equal("names the remedy", strings.Contains(Unavailable(err).Error(), "default_query_exec_mode=cache_describe"), true)
}

// On Citus the routes are read before the lock is taken.
func TestRoutesThatWereReadTooEarlyLetNothingInTwice(t *testing.T) {
	w := newWorld(t)
	m := w.budget(100)
	p := w.payment(60, m)
	w.present(p, ok)
	for i, late := range []Presentation{p, p.with(from("bob")), w.payment(1, m).with(from("bob"))} {
		r, got := reservation{Presentation: late, draft: late.draft()}, ""
		stale := whole([]*job{{gather: r.gather, decide: func(b *book) { got = verdict(r.decide(b)) }}})
		stale.routes, stale.owners = map[string][]Key{r.draft.ID: nil}, map[string]*Key{m.id: nil}
		w.check(w.transactWithRetries(stale))
		w.equal("verdict", got, []string{ok, "409 other_account", "other_account"}[i])
	}
	w.wantCounters(m, 0, 60, 1)
}
