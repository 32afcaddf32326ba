package budget

import (
	"bytes"
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/mandate"
)

func TestQueuedOperationsShareATransactionInOrder(t *testing.T) {
	w := newWorld(t)
	m := w.budget(100)
	before := w.Stats()
	w.equal("verdicts", w.presentTogether(w.payment(60, m), w.payment(60, m), w.payment(40, m)), []string{ok, "budget_exceeded", ok})
	w.equal("with the stalling batch", w.Stats(), Stats{Batches: before.Batches + 2, Operations: before.Operations + 4})
}

func TestAPoisonousOperationFailsAlone(t *testing.T) {
	w := newWorld(t)
	for name, poison := range map[string]option{
		"text that the database refuses": by("nul \x00"),
		"text that JSON refuses":         func(p *Presentation) { p.Evidence.Nonce = "\xff" },
		"a broken CHECK":                 func(p *Presentation) { p.Assessment.Payment.Amount.Minor = 0 },
		"a panic":                        func(p *Presentation) { p.Processors = nil },
		"a receipt that cannot be made":  func(p *Presentation) { p.Assessment.ID = "unsignable" },
	} {
		m := w.budget(100)
		got := w.presentTogether(w.payment(1, m), w.payment(2, m), w.payment(4, m).with(poison), w.payment(8, m), w.payment(16, m))
		w.equal("beside "+name, []string{got[0], got[1], got[3], got[4]}, []string{ok, ok, ok, ok})
		w.equal(name+" is accepted", got[2] == ok, false)
		w.wantCounters(m, 0, 27, 4)
	}
}

func TestACallerThatHangsUpCancelsNobodyElse(t *testing.T) {
	w := newWorld(t)
	m := w.budget(100)
	early, hangUpEarly := context.WithCancel(t.Context())
	late, hangUpLate := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	var errs [3]error
	resume := w.stall(&wg)
	w.enqueue(&wg, func() { _, errs[0] = w.Reserve(early, w.payment(1, m)) })
	w.enqueue(&wg, func() { _, _ = w.Reserve(late, w.payment(2, m)) })
	w.enqueue(&wg, func() {
		_, errs[1] = run(t.Context(), w.Ledger, func(*book) { hangUpLate() }, func(*book) (none, error) { return none{}, nil })
	})
	w.enqueue(&wg, func() { _, errs[2] = w.Reserve(t.Context(), w.payment(4, m)) })
	hangUpEarly()
	resume()
	wg.Wait()
	w.check(errors.Join(errs[1:]...))
	w.equal("unavailable", errors.Is(errs[0], ErrUnavailable), true)
	w.wantCounters(m, 0, 2+4, 2) // only the one that left before its batch began is dropped
}

func TestAFullQueueOrAClosedLedgerRefusesAtOnce(t *testing.T) {
	w := newWorld(t)
	gone, hangUp := context.WithCancel(t.Context())
	hangUp()
	p := w.payment(1)
	w.leavesNoTrace(func() {
		var wg sync.WaitGroup
		resume := w.stall(&wg)
		for range maxQueued {
			_, _ = w.Reserve(gone, p)
		}
		_, overloaded := w.Reserve(t.Context(), p)
		resume()
		wg.Wait()
		other := w.replica(w.pool)
		other.Close()
		_, closed := other.Reserve(t.Context(), p)
		w.equal("errors", []bool{errors.Is(overloaded, ErrOverloaded), errors.Is(closed, ErrUnavailable)}, []bool{true, true})
	})
}

// A cutConn loses the database's answer to a COMMIT, for as long as cuts are left.
type cutConn struct {
	net.Conn
	cuts *atomic.Int64
}

func (c cutConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if bytes.Contains(p[:n], []byte("COMMIT\x00")) && c.cuts.Add(-1) >= 0 {
		return 0, errors.Join(net.ErrClosed, c.Close())
	}
	return n, err
}

func worldWithCuts(t *testing.T) (*world, *atomic.Int64) {
	t.Parallel()
	config, err := pgxpool.ParseConfig(pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	cuts := new(atomic.Int64)
	config.ConnConfig.AfterNetConnect = func(_ context.Context, _ *pgconn.Config, conn net.Conn) (net.Conn, error) {
		return cutConn{conn, cuts}, nil
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return worldOn(t, pool), cuts
}

func TestACommitWhoseAnswerIsLostCountsOnce(t *testing.T) {
	w, cuts := worldWithCuts(t)
	m := w.budget(100)
	cuts.Store(1)
	d := w.hold(100, m)
	cuts.Store(1)
	w.equal("credential", w.redeem(d, "psp", ok).Credential, "pm_alice")
	cuts.Store(1)
	w.report(d, paid("pay-1"), Duplicate)
	w.equal("retries", w.Stats().Retries, int64(3))
	w.wantHistory(d, "attempt.pending", "attempt.submitted", "attempt.succeeded")
	w.wantCounters(m, 100, 0, 1)
}

func TestWhatIsReportedFailedButStoredIsFoundByAResend(t *testing.T) {
	w, cuts := worldWithCuts(t)
	m := w.budget(100)
	p := w.payment(100, m)
	cuts.Store(maxTries)
	_, err := w.Reserve(t.Context(), p)
	w.equal("unavailable", errors.Is(err, ErrUnavailable), true)
	w.wantCounters(m, 0, 100, 1)
	d := w.present(p, ok)
	w.equal("resent", d.Resent, true)
	w.redeem(d, "psp", ok)
	w.wantCounters(m, 0, 100, 1)
}

func TestASetupChangeIsStoredWithItsEventOrNotAtAll(t *testing.T) {
	w := newWorld(t)
	put := func(settings string) error {
		return w.ChangeSetup(t.Context(), SetupChange{Type: "party.put", Subject: "psp", Statements: []Statement{
			{`INSERT INTO parties VALUES ('psp', $1::text::json)`, []any{settings}},
		}})
	}
	w.leavesNoTrace(func() { w.equal("failed", put(`not JSON`) != nil, true) })
	w.check(put(`{}`))
	parties, err := all(t.Context(), w.Ledger, pgx.RowTo[string], `SELECT id FROM parties`)
	w.check(err)
	w.equal("parties", parties, column(w.history(EventFilter{}), func(e *Event) string { return e.Data.Subject }))
}

func TestTheDatabaseRefusesWhatTheRulesWould(t *testing.T) {
	w := newWorld(t)
	m := w.open(mandate.Terms{Budget: upTo(100), Frequency: mandate.OnDemand, MaxUses: new(int64(2))})
	w.attemptIn(Failed, w.payment(1, m).with(purchase("one"), cart("one")))
	w.present(w.payment(100, m).with(purchase("one"), cart("one")), ok)
	const failed = ` WHERE state = 'failed'`
	for constraint, sql := range map[string]string{
		"mandates_within_budget":          `UPDATE mandates SET settled = 1`,
		"mandates_within_occurrences":     `UPDATE mandates SET uses = 3`,
		"mandates_counters_not_negative":  `UPDATE mandates SET reserved = -1`,
		"accounts_unknown_is_a_count":     `UPDATE accounts SET unknown = -1`,
		"attempts_state_is_known":         `UPDATE attempts SET state = 'lost'`,
		"attempts_amount_is_positive":     `UPDATE attempts SET amount = 0`,
		"attempts_only_a_success_is_late": `UPDATE attempts SET late = true`,
		"attempts_one_live_per_purchase":  `UPDATE attempts SET state = 'succeeded', cart = ''` + failed,
		"attempts_one_live_per_cart":      `UPDATE attempts SET state = 'unknown', transaction_id = 'two'` + failed,
		"events_pkey":                     `UPDATE events SET seq = 1`,
		"attempt_routes_pkey":             `INSERT INTO attempt_routes SELECT name, attempt_id, 'bob' FROM attempt_routes`,
		"mandate_routes_pkey":             `INSERT INTO mandate_routes SELECT id, 'bob' FROM mandate_routes`,
	} {
		_, err := w.pool.Exec(t.Context(), sql)
		if pgErr, is := errors.AsType[*pgconn.PgError](err); !is || !strings.Contains(pgErr.Message, `constraint "`+constraint) { // Citus adds a suffix
			t.Errorf("%s: got %v, want a violation of %s", sql, err, constraint)
		}
	}
}
