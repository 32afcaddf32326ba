package mandate

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// OpenCheckout is an open Checkout Mandate: leave for the holder of a key to order within constraints.
type OpenCheckout struct {
	Holder      *sdjwt.PublicKey // the agent's key; required
	Constraints []Constraint     // [RequiredItems], of which AP2's schema wants one, and [AllowedMerchants]
	IssuedAt    time.Time
	ExpiresAt   time.Time
}

// ClosedCheckout is a closed Checkout Mandate: the order of one checkout.
type ClosedCheckout struct {
	CheckoutJWT string           // as the merchant signed it; see [Checkout.Sign]
	Hash        sdjwt.Hash       // the _sd_alg that it will be signed with; leave it zero for [Issue] and [Delegate]
	Holder      *sdjwt.PublicKey // if set, an agent's chain must end with [sdjwt.BindKey] by this key
	IssuedAt    time.Time
	ExpiresAt   time.Time
}

// Claims implements [Content].
func (o OpenCheckout) Claims() (jsontext.Value, error) {
	claims, err := Open{Holder: o.Holder, Constraints: o.Constraints, IssuedAt: o.IssuedAt, ExpiresAt: o.ExpiresAt}.encode(checkouts)
	if err != nil {
		return nil, fmt.Errorf("open Checkout Mandate: %w", err)
	}
	return claims, nil
}

// Claims implements [Content].
func (c ClosedCheckout) Claims() (jsontext.Value, error) {
	if _, err := ParseCheckout(c.CheckoutJWT); err != nil {
		return nil, fmt.Errorf("closed Checkout Mandate: checkout_jwt: %w", err)
	}
	return sdjwt.Amend(newMinted(checkouts.closed, Payment{}, c.Holder, c.IssuedAt, c.ExpiresAt), sdjwt.Members{
		"checkout_jwt": sdjwt.Disclose(c.CheckoutJWT), "checkout_hash": c.Hash.Sum(c.CheckoutJWT),
	})
}

// ReferenceTo returns the payment.reference to the open Checkout Mandate that ends a chain, with the
// disclosures that it shows. It is for an [Open] that is signed with SHA-256, as by [Issue] and [Delegate].
func ReferenceTo(openCheckout string) (CheckoutReference, error) {
	_, last, content, err := lastMandateOf(openCheckout)
	if err != nil {
		return CheckoutReference{}, err
	}
	if vct := content.Members.Text("vct"); vct != checkouts.open {
		return CheckoutReference{}, Refuse(WrongType, "a payment.reference names a mandate with the vct %q, and this has %s", checkouts.open, quote(vct))
	}
	return CheckoutReference{ConditionalTransactionID: sdjwt.SHA256.Sum(last.String())}, nil
}

func disclosableRequirements(requirements []Requirement) []sdjwt.Members {
	marked := make([]sdjwt.Members, len(requirements))
	for i, r := range requirements {
		marked[i] = sdjwt.Members{"id": r.ID, "quantity": r.Quantity, "acceptable_items": disclosable(r.Acceptable)}
	}
	return marked
}
