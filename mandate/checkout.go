package mandate

import (
	"fmt"
	"slices"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// checkCheckout ties the payment to whatever came of its checkout.
func (r *review) checkCheckout() {
	switch {
	case r.checkoutFault != nil:
		r.refuse("Checkout Mandate", r.checkoutFault)
		return
	case r.checkout != nil:
		r.checkCheckoutMandate()
	case r.presented.CheckoutJWT != "" && r.checkTransactionID(r.presented.CheckoutJWT):
		r.checkCart(r.presented.CheckoutJWT)
	}
	r.checkReferences()
	if r.cappedByReference {
		r.checkCheckoutCaps()
	}
}

func (r *review) checkTransactionID(checkoutJWT string) bool {
	return r.checkHash("transaction_id", r.Payment.TransactionID, r.chain.closed(), checkoutJWT)
}

// checkHash compares a member of a closed mandate with the checkout JWT, hashed by that mandate's _sd_alg.
func (r *review) checkHash(member, signed string, of *link, checkoutJWT string) bool {
	hash := of.Hash().Sum(checkoutJWT)
	r.record(member, of, unless(hash == signed, CheckoutMismatch), func() string {
		return fmt.Sprintf("the checkout JWT hashes to %s; %s is %s", quote(hash), member, quote(signed))
	})
	return hash == signed
}

// checkCart judges a checkout JWT that is known to be the payment's. It returns nil if that cannot be read.
func (r *review) checkCart(checkoutJWT string) *Checkout {
	signed := r.trust.hasMerchant(r.Payment.Payee.ID) && r.checkMerchantSignature(checkoutJWT)
	cart, err := ParseCheckout(checkoutJWT)
	if err != nil {
		r.record("checkout JWT", nil, CheckoutMismatch, err.Error)
		return nil
	}
	r.CheckoutID = cart.ID
	if r.chain != r.checkout { // a Checkout Mandate alone has no payment to compare
		r.checkCheckoutMerchant(cart.Merchant)
		r.merchantsTotal = r.checkCheckoutTotal(cart) && signed
	}
	return cart
}

func (r *review) checkMerchantSignature(checkoutJWT string) bool {
	payee := r.Payment.Payee
	signer, refusal := r.payeesSigner(checkoutJWT)
	if refusal != nil {
		unsigned := *refusal // a copy keeps what it says of keys that were looked for
		unsigned.Reason = BadSignature
		unsigned.Detail = fmt.Sprintf("an enrolled merchant lists the payee %s, so it must sign the checkout JWT, but %s", payee.label(), refusal.Detail)
		r.refuse("checkout signature", &unsigned)
		return false
	}
	r.rely(signer)
	r.record("checkout signature", nil, "", func() string {
		return fmt.Sprintf("signed by the merchant %s, which lists the payee %s", quote(signer.Party), payee.label())
	})
	return true
}

// payeesSigner finds the merchant that signed a checkout JWT and lists the payee.
func (r *review) payeesSigner(checkoutJWT string) (Reliance, *Refusal) {
	jwt, err := sdjwt.ParseJWT(checkoutJWT)
	if err != nil {
		return Reliance{}, refusalOf(err)
	}
	signers, err := r.trust.Signers(MerchantRole, jwt, jwt.Claims.Text("iss"), r.policy.Now)
	if err != nil {
		return Reliance{}, refusalOf(err)
	}
	i := slices.IndexFunc(signers, func(s Reliance) bool { return r.trust.Lists(s.Party, r.Payment.Payee.ID) })
	if i < 0 {
		return Reliance{}, Refuse(BadSignature, "another merchant signed it")
	}
	return signers[i], nil
}

func (r *review) checkCheckoutMerchant(merchant Merchant) {
	if merchant == (Merchant{}) {
		return
	}
	r.record("checkout merchant", nil, unless(r.isPayee(merchant), CheckoutMismatch), func() string {
		return fmt.Sprintf("the payee is %s; the checkout names %s", r.Payment.Payee.label(), merchant.label())
	})
}

// checkCheckoutTotal reports whether there was a total to check.
func (r *review) checkCheckoutTotal(cart *Checkout) bool {
	pay := r.Payment.Amount
	total, shown := cart.Total()
	if shown {
		r.record("checkout total", nil, unless(pay.Currency == total.Currency && pay.Minor <= total.Minor, CheckoutMismatch), func() string {
			return fmt.Sprintf("the payment is %s; the checkout's total is %s", pay, Amount{total.Minor, clip(total.Currency, maxQuotedBytes)})
		})
	}
	return shown
}

// checkCheckoutCaps completes the bounds of a user's mandate whose only cap is its payment.reference.
func (r *review) checkCheckoutCaps() {
	r.record("checkout bounds", r.chain.mandates()[0], unless(r.merchantsTotal, Unbounded), func() string {
		if r.merchantsTotal {
			return "the total that the merchant signed caps the payment"
		}
		return "only its payment.reference could cap the payment, and there is no checkout with a currency and a total that the payee's merchant signed"
	})
}
