package budget

import (
	"testing"

	"github.com/jackc/pgx/v5"
)

func (w *world) addWebhook(types ...string) {
	w.check(w.ChangeSetup(w.t.Context(), SetupChange{Type: "webhook.put", Statements: []Statement{
		{`INSERT INTO webhooks VALUES ('books', 'q', '', $1, '', now())`, []any{types}},
		{SQL: `UPDATE service SET has_webhooks = true`},
	}}))
}

func (w *world) announcements() []string {
	found, err := all(w.t.Context(), w.Ledger, pgx.RowTo[string], `
		SELECT concat_ws(' ', type, payload::json->'data'->>'order_id', payload::json->'data'->>'kind') FROM outbox ORDER BY account DESC, seq`)
	w.check(err)
	return found
}

func TestOrdersAreAnnouncedOnce(t *testing.T) {
	w := newWorld(t)
	w.addWebhook("order.*", "exception.opened")
	w.attemptIn(Succeeded, w.payment(100).with(checkoutMandate("c")))
	w.reportOrder(w.ordered("c", ""), "applied")
	w.reportOrder(w.ordered("c", "order-1"), "applied")
	w.reportOrder(w.ordered("c", "order-1"), "duplicate")
	w.reportOrder(w.ordered("c", "order-2"), "conflict")
	w.reportOrder(w.ordered("stray", "order-3"), "reference_unknown")
	w.equal("outbox", w.announcements(), []string{
		"order.failed", "exception.opened refund_due", "order.placed order-1", "order.contradicted", "exception.opened reference_unknown",
	})
}

func TestAChangeIsNotStoredWithoutItsMessage(t *testing.T) {
	w := newWorld(t)
	w.addWebhook("attempt.*")
	d := w.hold(100)
	_, err := w.pool.Exec(t.Context(), `ALTER TABLE outbox ADD CHECK (type <> 'attempt.submitted')`)
	w.check(err)
	_, err = w.Redeem(t.Context(), w.redemption(d, "psp"))
	w.equal("the redemption failed", err != nil, true)
	w.wantState(d, Pending)
	w.equal("outbox", w.announcements(), []string{"attempt.pending"})
}
