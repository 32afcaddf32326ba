package mandate

import "fmt"

// CheckoutReference ties the payment to one open Checkout Mandate.
type CheckoutReference struct {
	// ConditionalTransactionID is that mandate's hash, by the _sd_alg of the SD-JWT that holds this constraint.
	ConditionalTransactionID string `json:"conditional_transaction_id"`
}

// Type implements [Constraint].
func (CheckoutReference) Type() string { return "payment.reference" }

func (c CheckoutReference) validate() error {
	return validateID("conditional_transaction_id", c.ConditionalTransactionID)
}

// A hash from the agent can fail the constraint but never satisfies it: the agent could copy it
// from the mandate. The processor gives the merchant's hash at redemption.
func (c CheckoutReference) judge(r *review) Reason {
	claimed := r.presented.OpenCheckoutHash
	return unless(claimed == "" || claimed == c.ConditionalTransactionID, CheckoutMismatch)
}

func (c CheckoutReference) explain(r *review) string {
	required := "the mandate requires the open Checkout Mandate " + quote(c.ConditionalTransactionID)
	if c.judge(r) != "" {
		return fmt.Sprintf("open_checkout_hash is %s; %s", quote(r.presented.OpenCheckoutHash), required)
	}
	return required + ", which the processor confirms at redemption"
}
