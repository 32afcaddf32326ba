package mandate

import (
	"cmp"
	"fmt"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// readPayment returns the valid members of a closed Payment Mandate, and the first fault among the rest.
func readPayment(content sdjwt.Content) (Payment, error) {
	members := content.Members
	pisp, pispErr := optional(members, "pisp", PISP.validate)
	date, dateErr := optional(members, "execution_date", Date.validate)
	p := Payment{PISP: pisp}
	if date != nil {
		p.ExecutionDate = date.Time
	}
	err := cmp.Or(
		required(members, "transaction_id", validateTransactionID, &p.TransactionID),
		required(members, "payee", Merchant.validate, &p.Payee),
		required(members, "payment_amount", Amount.Validate, &p.Amount),
		required(members, "payment_instrument", Instrument.validate, &p.Instrument),
		pispErr, dateErr, refuseNUL(content.JSON),
	)
	return p, err
}

// readSigner returns the valid names that a root gives its user, and the first fault among the rest.
func readSigner(root *link, issuer string) (Signer, error) {
	signer := Signer{Issuer: issuer, Credential: root.IsCredential()}
	if holder := root.Holder(); holder != nil {
		signer.Holder = holder.Thumbprint()
	}
	name := func(claim string, into *string) error {
		text := root.Claims().Members.Text(claim)
		if err := validateOptionalID(claim, text); err != nil {
			return fmt.Errorf("the root's %w", err)
		}
		*into = text
		return nil
	}
	err := cmp.Or(name("sub", &signer.Subject), name("credential_id", &signer.CredentialID))
	return signer, err
}

// checkContent reports whether the payment is sound enough to be compared with anything.
func (r *review) checkContent() bool {
	closed, p := r.chain.closed(), &r.Payment
	r.record("content", closed, unless(r.contentFault == nil, InvalidContent), func() string {
		if r.contentFault != nil {
			return r.contentFault.Error()
		}
		return fmt.Sprintf("pays %s to %s with %s", p.Amount, p.Payee.label(), p.Instrument.label())
	})
	return r.contentFault == nil
}

// checkOpenMandate applies every preset and constraint of one open mandate, and reports whether it could be read.
func (r *review) checkOpenMandate(c *chain, l *link) bool {
	r.checkWithheld(c, l)
	if fault := l.open.fault; fault != nil {
		r.record("content", l, fault.Reason, func() string { return fault.Detail })
		return false
	}
	for _, p := range l.open.presets {
		r.apply("preset", l, p)
	}
	for _, constraint := range l.open.constraints {
		if _, atCheckout := constraint.(CheckoutReference); !atCheckout {
			r.apply(constraint.Type(), l, constraint)
		}
	}
	return true
}

func (r *review) addTerms(l *link) {
	byUser := l == r.chain.mandates()[0]
	terms, err := l.open.terms(r.chain.issuer.BudgetUnits, byUser)
	if err != nil {
		r.record("terms", l, InvalidContent, err.Error)
		return
	}
	terms.ExpiresAt = r.chain.expiryAt(l)
	r.Terms = append(r.Terms, terms)
	r.record("terms", l, "", terms.String)
	if byUser {
		r.checkBounded(l, terms)
	}
}

// checkBounded refuses a blank cheque. A cap that an agent adds further down is not the user's.
func (r *review) checkBounded(l *link, terms Terms) {
	capped := l.open.capsEachPayment()
	r.cappedByReference = !capped && r.presented.CheckoutMandate != "" && r.trust.hasMerchant(r.Payment.Payee.ID) &&
		len(constraintsOf[CheckoutReference](l.open)) > 0
	reason, detail := Unbounded, ""
	switch {
	case !capped && !r.cappedByReference:
		detail = "nothing caps a payment: it needs payment.amount_range, payment.budget, a preset payment_amount, " +
			"or payment.reference with a Checkout Mandate whose checkout an enrolled merchant signed"
	case terms.Frequency == OnDemand && terms.Budget == nil && terms.MaxUses == nil:
		detail = "it recurs ON_DEMAND, and nothing caps the total: it needs payment.budget or max_occurrences"
	case r.cappedByReference:
		reason, detail = "", "it leaves the cap to the checkout that its payment.reference names"
	default:
		reason, detail = "", "it caps what the agent can spend"
	}
	r.record("bounds", l, reason, func() string { return detail })
}
