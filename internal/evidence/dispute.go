package evidence

import (
	"cmp"
	"slices"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
)

// A dispute sorts the checks of the mandates under the steps of AP2's dispute verification.
type dispute struct {
	*record
	ofCheckout, ofHash, ofPayment []mandate.Check

	deferred bool    // a payment.reference that no Checkout Mandate has settled
	unjudged string  // why the Checkout Mandate that came with the receipt cannot be verified
	order    Finding // on the Checkout Receipt
}

func (r *record) dispute() *dispute {
	d := &dispute{record: r, deferred: len(r.assessment.DeferredReferences) > 0}
	payment, checkout := split(r.assessment.Checks())
	d.ofHash = slices.DeleteFunc(slices.Clone(payment), func(c mandate.Check) bool { return !isHashCheck(c) })
	d.ofPayment = payment
	d.sort(checkout)
	d.order = d.checkOrders()
	return d
}

// split cuts an assessment's checks where those of the Checkout Mandate begin.
func split(checks []mandate.Check) (payment, checkout []mandate.Check) {
	if i := slices.IndexFunc(checks, func(c mandate.Check) bool { return c.Name == "Checkout Mandate" }); i >= 0 {
		return checks[:i:i], checks[i:]
	}
	return checks, nil
}

func isHashCheck(c mandate.Check) bool {
	return c.Name == "checkout_hash" || c.Title() == "transaction_id of the closed mandate"
}

func isReferenceCheck(c mandate.Check) bool {
	return c.Name == mandate.CheckoutReference{}.Type() || c.Name == "open_checkout_mandate" || c.Name == "checkout bounds"
}

// sort files the checks that a Checkout Mandate led to. Those that tie the payment to it count for the payment.
func (d *dispute) sort(checks []mandate.Check) {
	for _, c := range checks {
		if isHashCheck(c) {
			d.ofHash = append(d.ofHash, c)
		}
		if isReferenceCheck(c) || slices.Contains([]string{"transaction_id", "checkout merchant", "checkout total"}, c.Name) {
			d.ofPayment = append(d.ofPayment, c)
		} else {
			d.ofCheckout = append(d.ofCheckout, c)
		}
	}
}

func failure(checks []mandate.Check) (Finding, bool) {
	i := slices.IndexFunc(checks, func(c mandate.Check) bool { return c.Reason != "" })
	if i < 0 {
		return Finding{}, false
	}
	return failed("%s: %s: %s", checks[i].Reason, checks[i].Title(), checks[i].Detail), true
}

func (d *dispute) checkoutMandate() Finding {
	if f, found := failure(d.ofCheckout); found {
		return f
	}
	switch {
	case d.unjudged != "" || len(d.ofCheckout) == 0:
		return notProvided("%s", cmp.Or(d.unjudged, "no Checkout Mandate was verified with the payment or came with a Checkout Receipt"))
	case d.Reason == mandate.BadSignature: // the keys that failed to verify are not on record, so a replay cannot see this
		return failed("%s: the service found that the payee's merchant had not signed the checkout", d.Reason)
	}
	return passed("its chain, times and constraints hold (%d checks)", len(d.ofCheckout))
}

func (d *dispute) checkoutHash() Finding {
	if f, found := failure(d.ofHash); found {
		return f
	}
	if len(d.ofHash) == 0 {
		return notProvided("no checkout JWT is on record")
	}
	return passed("%s", d.ofHash[0].Detail)
}

func (d *dispute) checkoutReceipt() Finding { return d.order }

func (d *dispute) paymentMandate() Finding {
	if f, found := failure(d.ofPayment); found {
		return f
	}
	holds := "its chain, times, audience and constraints hold, and it pays for the checkout " + d.TransactionID
	switch {
	case d.deferred && d.reached(budget.Submitted):
		return passed("%s; the processor confirmed payment.reference when it redeemed the token", holds)
	case d.deferred:
		return notProvided("payment.reference was left to a redemption that has not taken place; otherwise %s", holds)
	}
	return passed("%s", holds)
}
