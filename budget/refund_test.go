package budget

import (
	"testing"

	"github.com/mandated-ap2/mandated/mandate"
)

func (w *world) refund(d Decision, id string, minor int64, currency, want string) {
	w.t.Helper()
	_, err := w.RecordRefund(w.t.Context(), "admin", d.Attempt.Key, id, mandate.Amount{Minor: minor, Currency: currency}, "")
	w.equal("refund "+id, reasonOf(err), want)
}

func TestRefundsCloseRefundDueAndRefillNothing(t *testing.T) {
	w := newWorld(t)
	m := w.budget(1000)
	d := w.attemptIn(Succeeded, w.payment(1000, m).with(checkoutMandate("c")))
	w.reportOrder(w.ordered("c", ""), "applied")
	w.refund(d, "first", 600, "EUR", ok)
	w.leavesNoTrace(func() {
		w.refund(d, "first", 600, "EUR", ok)
		w.refund(d, "first", 400, "EUR", "409 refund_differs")
		w.refund(d, "second", 401, "EUR", "refund_too_large")
		w.refund(d, "second", 400, "USD", "currency_mismatch")
	})
	w.wantPurchase(d, RefundDue, "refund_due")
	w.refund(d, "second", 400, "EUR", ok)
	w.refund(d, "second", 400, "EUR", ok)
	w.wantPurchase(d, Refunded)
	w.wantCounters(m, 1000, 0, 1)
	w.refund(w.attemptIn(Submitted, w.payment(100)), "early", 100, "EUR", "409 wrong_state")
}
