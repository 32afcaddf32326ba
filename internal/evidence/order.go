package evidence

import (
	"slices"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/receipt"
)

// checkOrders judges the Checkout Receipt that counts: the success, which is final, or else the last error.
func (d *dispute) checkOrders() Finding {
	var counted *budget.Event
	for _, e := range d.events {
		if e.Type == "order.placed" || e.Type == "order.failed" {
			counted = e
		}
	}
	if counted == nil {
		return notProvided("no Checkout Receipt is on record")
	}
	verified, err := verifyUnder(counted, receipt.VerifyCheckout)
	if err != nil {
		return failed("%v", err)
	}
	claims := verified.Claims()
	source, form := d.checkoutNamed(claims.Reference)
	if source == nil {
		return failed("its reference %q is the hash of no Checkout Mandate on record", claims.Reference)
	}
	if !d.adopt(source, counted, claims) {
		return failed("it refers to the Checkout Mandate of another purchase")
	}
	if !claims.Success {
		return passed("%s signed the error %q for the Checkout Mandate, by its %s hash", counted.Actor, claims.Error, form)
	}
	return passed("%s signed the order %q for the Checkout Mandate, by its %s hash", counted.Actor, claims.OrderID, form)
}

// checkoutNamed finds the event with the Checkout Mandate that has a reference. The attempt's own comes first.
func (d *dispute) checkoutNamed(reference string) (source *budget.Event, form string) {
	for _, e := range append([]*budget.Event{d.decision}, d.events...) {
		refs, _, err := mandate.IdentifyCheckout(e.Data.Presentation.CheckoutMandate)
		if form := formOf(refs, reference); err == nil && form != "" && (isDecision(e) || isOrder(e)) {
			return e, form
		}
	}
	return nil, ""
}

// adopt adds the checks of the Checkout Mandate in source, and reports whether it is this purchase's.
func (d *dispute) adopt(source, order *budget.Event, claims receipt.Checkout) bool {
	if source == d.decision {
		return true
	}
	if isDecision(source) {
		a, err := replay(source.Data)
		if err != nil || a.Payment.TransactionID != d.TransactionID {
			return false
		}
		_, checks := split(a.Checks())
		d.sort(slices.DeleteFunc(checks, isReferenceCheck)) // those are of the other attempt's Payment Mandate
		return true
	}
	token := source.Data.Presentation.CheckoutMandate
	if _, hash, _ := mandate.IdentifyCheckout(token); hash != d.TransactionID {
		return false
	}
	late := d.decision.Data
	late.Presentation = new(*late.Presentation)
	late.Presentation.CheckoutMandate, late.VerifiedAt = token, claims.IssuedAt
	late.Relied = slices.Concat(late.Relied, order.Data.Relied)
	d.adoptLate(late)
	return true
}

// adoptLate verifies a Checkout Mandate that came only with its receipt, as of the receipt's time.
// The service did not verify it, so the keys that it needs may not be on record.
func (d *dispute) adoptLate(late budget.EventData) {
	var checks []mandate.Check
	if a, err := replay(late); err == nil {
		_, checks = split(a.Checks())
	}
	lacksKey := func(c mandate.Check) bool {
		return c.Reason == mandate.UntrustedIssuer || (c.Name == "checkout signature" && c.Reason != "")
	}
	if slices.ContainsFunc(checks, lacksKey) {
		d.unjudged = "the Checkout Mandate came only with its receipt, and a key that signed it is not on record"
		return
	}
	// It may show fewer disclosures than payment.reference hashed, so it can settle that, but not fail it.
	settles := func(c mandate.Check) bool { return isReferenceCheck(c) && c.Reason == "" }
	fails := func(c mandate.Check) bool { return isReferenceCheck(c) && c.Reason != "" }
	if slices.ContainsFunc(checks, settles) && !slices.ContainsFunc(checks, fails) {
		d.deferred = false
	}
	d.sort(slices.DeleteFunc(checks, isReferenceCheck))
}
