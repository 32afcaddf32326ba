package mandate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// checkout is what a checkout JWT says about the payment. Each member is optional.
type checkout struct {
	ID       string   `json:"id"`
	Merchant Merchant `json:"merchant"`
	Currency string   `json:"currency"`
	Totals   []struct {
		Type   string `json:"type"`
		Amount int64  `json:"amount"`
	} `json:"totals"`
}

func (r *review) checkCheckout() {
	p := r.presented
	if p.CheckoutMandate != "" || p.OpenCheckoutMandate != "" {
		r.record("Checkout Mandate", nil, CheckoutMismatch, func() string {
			return "it cannot be verified here; send checkout_jwt without checkout_mandate and open_checkout_mandate"
		})
	}
	if p.CheckoutJWT != "" {
		r.checkCheckoutJWT(p.CheckoutJWT)
	}
	r.checkReferences()
}

// checkReferences leaves each payment.reference to redemption, unless the agent's own hash already fails it.
func (r *review) checkReferences() {
	for _, l := range r.chain.opens() {
		for _, constraint := range l.open.constraints {
			if reference, ok := constraint.(CheckoutReference); ok {
				r.apply(reference.Type(), l, reference)
				r.DeferredReferences = append(r.DeferredReferences, reference.ConditionalTransactionID)
			}
		}
	}
	slices.Sort(r.DeferredReferences)
	r.DeferredReferences = slices.Compact(r.DeferredReferences)
}

func (r *review) checkCheckoutJWT(text string) {
	hash := r.chain.closed().Hash().Sum(text)
	r.record("checkout hash", nil, unless(hash == r.Payment.TransactionID, CheckoutMismatch), func() string {
		return fmt.Sprintf("the checkout JWT hashes to %s; transaction_id is %s", quote(hash), quote(r.Payment.TransactionID))
	})
	if hash != r.Payment.TransactionID {
		return
	}
	jwt, err := sdjwt.ParseJWT(text)
	if r.trust.hasMerchant(r.Payment.Payee.ID) {
		r.checkMerchantSignature(jwt, err)
	}
	var cart checkout
	if err == nil {
		err = cmp.Or(plainJSONError(json.Unmarshal(jwt.Payload, &cart)), validateOptionalID("id", cart.ID))
	}
	if err != nil {
		r.record("checkout JWT", nil, CheckoutMismatch, err.Error)
		return
	}
	r.CheckoutID = cart.ID
	r.checkCheckoutMerchant(cart.Merchant)
	r.checkCheckoutTotal(cart)
}

// checkMerchantSignature requires the signature of a merchant that lists the payee. A JWT that cannot be read has none.
func (r *review) checkMerchantSignature(jwt *sdjwt.JWT, unreadable error) {
	var signers []Reliance
	if unreadable == nil {
		signers, _ = r.trust.Signers(MerchantRole, jwt, jwt.Claims.Text("iss"), r.policy.Now) // any failure leaves none
	}
	payee := r.Payment.Payee
	i := slices.IndexFunc(signers, func(s Reliance) bool { return r.trust.Lists(s.Party, payee.ID) })
	if i >= 0 {
		r.rely(signers[i])
	}
	r.record("checkout signature", nil, unless(i >= 0, BadSignature), func() string {
		if i < 0 {
			return fmt.Sprintf("an enrolled merchant lists the payee %s, but no such merchant signed the checkout JWT", payee.label())
		}
		return fmt.Sprintf("signed by the merchant %s, which lists the payee %s", quote(signers[i].Party), payee.label())
	})
}

func (r *review) checkCheckoutMerchant(merchant Merchant) {
	if merchant == (Merchant{}) {
		return
	}
	r.record("checkout merchant", nil, unless(r.isPayee(merchant), CheckoutMismatch), func() string {
		return fmt.Sprintf("the payee is %s; the checkout names %s", r.Payment.Payee.label(), merchant.label())
	})
}

func (r *review) checkCheckoutTotal(cart checkout) {
	pay := r.Payment.Amount
	for _, entry := range cart.Totals {
		if entry.Type != "total" || cart.Currency == "" {
			continue
		}
		total := Amount{Minor: entry.Amount, Currency: clip(cart.Currency, maxQuotedBytes)}
		r.record("checkout total", nil, unless(pay.Currency == total.Currency && pay.Minor <= total.Minor, CheckoutMismatch), func() string {
			return fmt.Sprintf("the payment is %s; the checkout's total is %s", pay, total)
		})
	}
}
