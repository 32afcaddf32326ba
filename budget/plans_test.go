package budget

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/pgtest"
)

// everyPath makes each kind of request, as often as PostgreSQL needs to settle on a generic plan.
func (w *world) everyPath(m open) {
	for range 7 {
		p := w.payment(w.serial.Load(), m).with(cart(w.name("cart")), checkoutMandate(w.name("checkout")))
		d := w.attemptIn(Succeeded, p)
		w.present(p, ok)
		w.reportOrder(w.ordered(p.Assessment.CheckoutReferences.SDHash, ""), "applied")
		w.wantPurchase(d, RefundDue, "refund_due")
		w.attemptIn(Unknown, w.payment(w.serial.Load(), m))
		w.counters(m)
		w.wantHistory(d, "attempt.pending", "attempt.submitted", "attempt.succeeded", "order.failed", "exception.opened")
	}
}

func (w *world) rowsRead() (rows int64) {
	_, err := w.pool.Exec(w.t.Context(), `SELECT pg_stat_force_next_flush()`)
	w.check(err)
	w.check(w.pool.QueryRow(w.t.Context(), `
		SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables) + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes)`).Scan(&rows))
	return rows
}

func TestPlansMadeOnSmallTablesScanNothing(t *testing.T) {
	t.Parallel()
	const grown = 3000
	config, err := pgxpool.ParseConfig(pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	config.MaxConns = 1 // so that one session keeps every plan, and counts every row
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	w := worldOn(t, pool)
	w.limit(Limits{PerDay: euros(1 << 40), Attempts: Velocity{Count: 1 << 40, Window: 60}})
	m := w.budget(1 << 40)
	w.attemptIn(Succeeded, w.payment(1, m))
	_, err = pool.Exec(t.Context(), `ANALYZE`)
	w.check(err)
	w.everyPath(m)

	for range grown / 250 {
		batch := make([]Presentation, 250)
		for i := range batch {
			batch[i] = w.payment(1, m, w.budget(1)).with(cart(w.name("cart")), dated(start.Add(1000*time.Hour)))
		}
		w.presentTogether(batch...)
	}
	before := w.rowsRead()
	w.everyPath(m)
	if read := w.rowsRead() - before; read == 0 || read >= grown {
		t.Errorf("the requests read %d rows, with %d attempts in their account", read, grown)
	}
}
