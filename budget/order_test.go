package budget

import (
	"testing"

	"github.com/mandated-ap2/mandated/mandate"
)

func checkoutMandate(reference string) option {
	return func(p *Presentation) { p.Assessment.CheckoutReferences = &mandate.References{SDHash: reference} }
}

// ordered is the shop's receipt: a success with this order id, or an error if that is "".
func (w *world) ordered(reference, orderID string) OrderReport {
	return OrderReport{
		Reference: reference, Success: orderID != "", OrderID: orderID, Receipt: "order " + orderID, ContentID: w.name("receipt"),
		Signers: []mandate.Reliance{{Party: "shop"}}, Lists: func(merchant, payee string) bool { return merchant == payee },
	}
}

func (w *world) reportOrder(r OrderReport, want string) {
	w.t.Helper()
	w.equal("checkout receipt", effectOf(w.ReportOrder(w.t.Context(), r)), want)
}

func (w *world) wantPurchase(d Decision, want Standing, openKinds ...Kind) {
	w.t.Helper()
	got, err := w.Purchase(w.t.Context(), d.Attempt.Account, d.Attempt.TransactionID)
	w.check(err)
	w.equal("standing", got.Standing, want)
	open, _, err := w.Exceptions(w.t.Context(), ExceptionFilter{AttemptID: d.Attempt.ID, Open: new(true)}, Page{Limit: 10})
	w.check(err)
	w.equal("open exceptions", column(open, func(e *Exception) Kind { return e.Kind }), openKinds)
}

func TestPurchaseByBothReceiptsInEitherOrder(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		paymentID, orderID string
		want               Standing
		exceptions         []Kind
	}{
		{"pay", "order", Complete, nil},
		{"pay", "", RefundDue, []Kind{"refund_due"}},
		{"", "order", OrderUnpaid, []Kind{"order_unpaid"}},
		{"", "", NotPaid, nil},
	} {
		for _, orderFirst := range []bool{true, false} {
			reference := w.name("checkout")
			d := w.present(w.payment(100).with(checkoutMandate(reference)), ok)
			if orderFirst {
				w.reportOrder(w.ordered(reference, c.orderID), "applied")
				w.wantPurchase(d, InFlight)
			}
			w.report(d, paid(c.paymentID), Applied)
			if !orderFirst {
				w.reportOrder(w.ordered(reference, c.orderID), "applied")
			}
			w.wantPurchase(d, c.want, c.exceptions...)
		}
	}
}

func TestPlacedOrderIsFinal(t *testing.T) {
	w := newWorld(t)
	d := w.attemptIn(Succeeded, w.payment(100).with(checkoutMandate("c")))
	w.reportOrder(w.ordered("c", ""), "applied")
	w.wantPurchase(d, RefundDue, "refund_due")
	w.reportOrder(w.ordered("c", "order-1"), "applied")
	w.reportOrder(w.ordered("c", "order-1"), "duplicate")
	w.reportOrder(w.ordered("c", "order-2"), "conflict")
	w.reportOrder(w.ordered("c", ""), "conflict")
	w.wantPurchase(d, Complete)
}

func TestOrderErrorCountsUntilANewerAttempt(t *testing.T) {
	w := newWorld(t)
	same := []option{purchase("cart"), checkoutMandate("c")}
	w.attemptIn(Failed, w.payment(100).with(same...))
	failure := w.ordered("c", "")
	w.reportOrder(failure, "applied")
	second := w.attemptIn(Succeeded, w.payment(100).with(same...))
	w.reportOrder(failure, "duplicate")
	w.wantPurchase(second, Paid)

	w.reportOrder(w.ordered("c", ""), "applied")
	w.present(w.payment(100).with(same...), "purchase_paid")
	w.wantPurchase(second, RefundDue, "refund_due") // a refusal is no new try
}

func TestUnpaidOrderIsClosedByItsPayment(t *testing.T) {
	w := newWorld(t)
	first := w.attemptIn(Expired, w.payment(100).with(purchase("cart"), checkoutMandate("c")))
	w.reportOrder(w.ordered("c", "order-1"), "applied")
	w.wantPurchase(first, OrderUnpaid, "order_unpaid")
	w.attemptIn(Succeeded, w.payment(100).with(purchase("cart")))
	w.wantPurchase(first, Complete)
}

func TestOrderReceiptFindsItsPurchase(t *testing.T) {
	w := newWorld(t)
	d := w.attemptIn(Succeeded, w.payment(100).with(purchase("cart")))
	r := w.ordered("c", "order-1")
	w.reportOrder(r, "reference_unknown")
	r.TransactionID, r.CheckoutMandate = "cart", "the mandate"
	w.attemptIn(Refused, w.payment(100).with(purchase("cart"), from("bob")))
	w.reportOrder(r, "applied")
	w.wantPurchase(d, Complete)

	w.present(w.payment(100).with(purchase("cart"), from("bob")), ok)
	w.reportOrder(r, "reference_ambiguous")
	w.present(w.payment(100).with(at("bakery"), checkoutMandate("other")), ok)
	w.reportOrder(w.ordered("other", ""), "wrong_merchant")
	w.settle(w.receipt(orderRoute("other"), "psp", declined), "reference_unknown")
}
