package mandate

import (
	"cmp"
	"fmt"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// AssessCheckout verifies a Checkout Mandate alone, as a merchant would. The audience and nonce
// are checked only if policy has Audiences. The assessment's Payment has the checkout_hash as its
// TransactionID, and the checkout's merchant and total. Errors are those of [Verifier.Assess].
func AssessCheckout(token string, trust *Trust, policy Policy) (*Assessment, error) {
	if err := policy.validate(trust); err != nil {
		return nil, err
	}
	c, err := new(Verifier).verifyChain(token, checkouts, trust, policy)
	if err != nil {
		return nil, refusalOf(err)
	}
	return evidence{trust: trust, policy: policy, chain: c, checkout: c}.assess(), nil
}

// closedCheckout is the content of a closed Checkout Mandate.
type closedCheckout struct{ hash, jwt string }

// readClosedCheckout takes the JWT that came beside the mandate if the mandate does not disclose its own.
func readClosedCheckout(content sdjwt.Content, beside string) (closedCheckout, error) {
	closed := closedCheckout{jwt: beside}
	err := cmp.Or(
		required(content.Members, "checkout_hash", validateTransactionID, &closed.hash),
		ifPresent(content.Members, "checkout_jwt", &closed.jwt),
	)
	return closed, cmp.Or(err, requireText("checkout_jwt", closed.jwt), refuseNUL(content.JSON))
}

// runAlone is the checklist of a Checkout Mandate that comes with no payment.
func (r *review) runAlone() {
	closed, fault := readClosedCheckout(r.checkout.closed().content, "")
	r.describeCart(closed)

	r.stage = StageValidity
	r.checkTimes(r.checkout)
	if len(r.policy.Audiences) > 0 {
		r.checkAddressee()
	}

	r.stage = StageContent
	if !r.checkClosedCheckout(closed, cmp.Or(fault, r.contentFault)) {
		return
	}

	r.stage = StageCheckout
	if r.checkHash("checkout_hash", closed.hash, r.checkout.closed(), closed.jwt) {
		r.checkBoundCheckout(closed.jwt)
	}
}

// describeCart fills in the valid parts of the payment that a checkout asks for.
func (r *review) describeCart(closed closedCheckout) {
	r.Payment.TransactionID = closed.hash
	for _, l := range r.checkout.opens() {
		r.Terms = append(r.Terms, Terms{ExpiresAt: r.checkout.expiryAt(l)})
	}
	cart, err := ParseCheckout(closed.jwt)
	if err != nil {
		return // checkCart refuses it
	}
	r.Payment.Payee = cart.Merchant
	if total, _ := cart.Total(); total.Validate() == nil {
		r.Payment.Amount = total
	}
}

// checkCheckoutMandate verifies one that came with a payment. Its audience, nonce and freshness are the merchant's.
func (r *review) checkCheckoutMandate() {
	c := r.checkout
	r.recordChain("Checkout Mandate", c)
	r.checkTimes(c)
	beside := r.presented.CheckoutJWT
	closed, fault := readClosedCheckout(c.closed().content, beside)
	bound := r.checkClosedCheckout(closed, fault) &&
		r.checkHash("checkout_hash", closed.hash, c.closed(), closed.jwt) &&
		r.checkTransactionID(closed.jwt)
	if bound && beside != "" && beside != closed.jwt {
		r.checkTransactionID(beside)
	}
	if bound {
		r.checkBoundCheckout(closed.jwt)
	}
}

func (r *review) checkClosedCheckout(closed closedCheckout, fault error) bool {
	r.record("content", r.checkout.closed(), unless(fault == nil, InvalidContent), func() string {
		if fault != nil {
			return fault.Error()
		}
		return fmt.Sprintf("orders the checkout with the hash %s", quote(closed.hash))
	})
	return fault == nil
}

// checkBoundCheckout applies every open Checkout Mandate to a checkout whose hashes have matched.
func (r *review) checkBoundCheckout(checkoutJWT string) {
	r.CheckoutReferences = new(r.checkout.references())
	cart := r.checkCart(checkoutJWT)
	if cart == nil {
		return
	}
	r.basket = newBasket(cart.LineItems)
	for _, l := range r.checkout.opens() {
		r.checkOpenMandate(r.checkout, l)
	}
}
