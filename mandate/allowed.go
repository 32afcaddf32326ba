package mandate

import (
	"fmt"
	"slices"
)

// AllowedPayees limits who may be paid. An entry with no ID stands for the payees
// of the enrolled merchant that has its Website.
type AllowedPayees struct {
	Allowed []Merchant `json:"allowed"`
}

// Type implements [Constraint].
func (AllowedPayees) Type() string { return "payment.allowed_payees" }

func (c AllowedPayees) validate() error {
	return validateEach(c.Allowed, Merchant.validateAsEntry)
}

func (c AllowedPayees) judge(r *review) Reason {
	return unless(slices.ContainsFunc(c.Allowed, r.isPayee), PayeeNotAllowed)
}

func (c AllowedPayees) explain(r *review) string {
	return fmt.Sprintf("the payee is %s; the mandate allows %s", r.Payment.Payee.label(), listLabels(c.Allowed))
}

// isPayee reports whether a mandate's or checkout's entry names the payee. The payee's own
// name and website prove nothing, because the agent wrote them.
func (r *review) isPayee(entry Merchant) bool {
	if entry.ID != "" {
		return entry.ID == r.Payment.Payee.ID
	}
	party, found := r.trust.merchantAt(entry.Website, r.Payment.Payee.ID)
	if found {
		r.rely(Reliance{Party: party, Role: MerchantRole, Website: entry.Website})
	}
	return found
}

// AllowedMerchants limits where an order may be placed. Its entries match as those of [AllowedPayees]:
// against the payee of the payment or, with no payment, the checkout's merchant.
type AllowedMerchants struct {
	Allowed []Merchant `json:"allowed"`
}

// Type implements [Constraint].
func (AllowedMerchants) Type() string { return "checkout.allowed_merchants" }

func (c AllowedMerchants) validate() error { return AllowedPayees(c).validate() }

func (c AllowedMerchants) judge(r *review) Reason {
	return unless(r.Payment.Payee.ID != "" && slices.ContainsFunc(c.Allowed, r.isPayee), MerchantNotAllowed)
}

func (c AllowedMerchants) explain(r *review) string {
	return fmt.Sprintf("the merchant's id is %s; the mandate allows %s", quote(r.Payment.Payee.ID), listLabels(c.Allowed))
}

// AllowedInstruments limits what may be paid with, by ID and Type.
type AllowedInstruments struct {
	Allowed []Instrument `json:"allowed"`
}

// Type implements [Constraint].
func (AllowedInstruments) Type() string { return "payment.allowed_payment_instruments" }

func (c AllowedInstruments) validate() error {
	return validateEach(c.Allowed, Instrument.validateAsEntry)
}

func (c AllowedInstruments) judge(r *review) Reason {
	return unless(slices.ContainsFunc(c.Allowed, r.Payment.Instrument.same), InstrumentNotAllowed)
}

func (c AllowedInstruments) explain(r *review) string {
	return fmt.Sprintf("the instrument is %s; the mandate allows %s", r.Payment.Instrument.label(), listLabels(c.Allowed))
}

// AllowedPISPs requires the payment to go through one of these providers.
type AllowedPISPs struct {
	Allowed []PISP `json:"allowed"`
}

// Type implements [Constraint].
func (AllowedPISPs) Type() string { return "payment.allowed_pisps" }

// An incomplete entry needs no refusal: it equals no valid PISP.
func (AllowedPISPs) validate() error { return nil }

func (c AllowedPISPs) judge(r *review) Reason {
	return unless(r.Payment.PISP != nil && slices.Contains(c.Allowed, *r.Payment.PISP), PISPNotAllowed)
}

func (c AllowedPISPs) explain(r *review) string {
	return fmt.Sprintf("the PISP is %s; the mandate allows %s", r.Payment.pispLabel(), listLabels(c.Allowed))
}

func (p Payment) pispLabel() string {
	if p.PISP == nil {
		return "absent"
	}
	return p.PISP.label()
}

// An entry of an allow-list, or a preset, may be incomplete: then it matches less, never more.
func (m Merchant) validateAsEntry() error   { return validateOptionalID("id", m.ID) }
func (i Instrument) validateAsEntry() error { return validateOptionalID("id", i.ID) }
