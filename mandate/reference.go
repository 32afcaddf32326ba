package mandate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mandated-ap2/mandated/sdjwt"
)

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

// checkReferences settles each payment.reference by the Checkout Mandate or, with none, leaves it to redemption.
func (r *review) checkReferences() {
	whole := r.checkWholeOpenCheckout()
	for _, l := range r.chain.opens() {
		references := constraintsOf[CheckoutReference](l.open)
		if len(references) == 0 {
			continue
		}
		r.referable = r.openCheckoutHashes(l.Hash(), whole)
		for _, reference := range references {
			r.apply(reference.Type(), l, reference)
			if r.checkout == nil {
				r.DeferredReferences = append(r.DeferredReferences, reference.ConditionalTransactionID)
			}
		}
	}
	slices.Sort(r.DeferredReferences)
	r.DeferredReferences = slices.Compact(r.DeferredReferences)
}

// checkWholeOpenCheckout returns the request's open_checkout_mandate, unless it is absent or refused.
func (r *review) checkWholeOpenCheckout() *sdjwt.SDJWT {
	if r.presented.OpenCheckoutMandate == "" {
		return nil
	}
	_, whole, _, err := lastMandateOf(r.presented.OpenCheckoutMandate)
	if err == nil && r.checkout != nil && !slices.ContainsFunc(r.checkout.opens(), func(l *link) bool { return l.narrows(whole) }) {
		err = errors.New("it is not an open mandate of checkout_mandate, with at least the disclosures shown there")
	}
	if err != nil {
		r.record("open_checkout_mandate", nil, CheckoutMismatch, err.Error)
		return nil
	}
	return whole
}

// narrows reports whether l is whole with, at most, fewer disclosures. The same JWT is not enough:
// it may carry a second mandate, or entries that the user left out of what they referred to.
func (l *link) narrows(whole *sdjwt.SDJWT) bool {
	if l.JWT().String() != whole.JWT().String() {
		return false
	}
	parts := slices.Sorted(strings.SplitSeq(whole.String(), "~"))
	for part := range strings.SplitSeq(l.String(), "~") {
		if _, found := slices.BinarySearch(parts, part); !found {
			return false
		}
	}
	return true
}

// openCheckoutHashes are the hashes of the open Checkout Mandates that came, with and without disclosures.
// Whoever signed one is immaterial: the user chose it by its hash, and it names the key that may close it.
func (r *review) openCheckoutHashes(hash sdjwt.Hash, whole *sdjwt.SDJWT) (hashes []string) {
	if whole != nil {
		hashes = append(hashes, hash.Sum(whole.String()), hash.Sum(whole.JWT().String()))
	}
	if r.checkout != nil {
		for _, l := range r.checkout.opens() {
			hashes = append(hashes, hash.Sum(l.String()), hash.Sum(l.JWT().String()))
		}
	}
	return hashes
}

// Only a Checkout Mandate satisfies the constraint. Anything else from the agent can merely fail it,
// as it says nothing of the checkout; the processor gives the merchant's hash at redemption.
func (c CheckoutReference) judge(r *review) Reason {
	return unless(c.fitsClaimedHash(r) && c.fitsMandates(r), CheckoutMismatch)
}

func (c CheckoutReference) fitsClaimedHash(r *review) bool {
	claimed := r.presented.OpenCheckoutHash
	return claimed == "" || claimed == c.ConditionalTransactionID
}

func (c CheckoutReference) fitsMandates(r *review) bool {
	return (r.checkout == nil && r.referable == nil) || slices.Contains(r.referable, c.ConditionalTransactionID)
}

func (c CheckoutReference) explain(r *review) string {
	required := "the mandate requires the open Checkout Mandate " + quote(c.ConditionalTransactionID)
	switch {
	case !c.fitsClaimedHash(r):
		return fmt.Sprintf("open_checkout_hash is %s; %s", quote(r.presented.OpenCheckoutHash), required)
	case !c.fitsMandates(r):
		return required + ", and none that came has that hash; if disclosures were dropped, send it whole as open_checkout_mandate"
	case r.checkout == nil:
		return required + ", which the processor confirms at redemption"
	default:
		return required + ", which the Checkout Mandate closes"
	}
}
