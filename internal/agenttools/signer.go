package agenttools

import (
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/mandated-ap2/mandated/internal/mint"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A Signer closes the user's open mandates with the agent's key.
type Signer struct {
	Key             *sdjwt.PrivateKey
	Mandate         string       // an open Payment Mandate
	CheckoutMandate string       // an open Checkout Mandate, or ""
	PISP            mandate.PISP // who initiates the payments, or zero
	// Audience is the service's name, and MerchantAudience whom a Checkout Mandate addresses.
	Audience, MerchantAudience string
}

func (s Signer) validate(now time.Time) error {
	if mandate.IsCheckout(s.Mandate) {
		return errors.New("the mandate is a Checkout Mandate, and paying takes a Payment Mandate")
	}
	if err := s.holds(s.Mandate, now); err != nil {
		return fmt.Errorf("the mandate: %w", err)
	}
	if s.CheckoutMandate == "" {
		return nil
	}
	if !mandate.IsCheckout(s.CheckoutMandate) {
		return errors.New("the Checkout Mandate's file holds something else")
	}
	if err := s.holds(s.CheckoutMandate, now); err != nil {
		return fmt.Errorf("the Checkout Mandate: %w", err)
	}
	return nil
}

// holds tries whether the key can extend a chain, with a link that allows nothing new.
func (s Signer) holds(chain string, now time.Time) error {
	if chain == "" {
		return errors.New("it is empty")
	}
	_, err := s.extend(chain, mandate.Open{Holder: s.Key.Public()}, s.Audience, now)
	return err
}

func (s Signer) extend(chain string, content mandate.Content, audience string, now time.Time) (string, error) {
	return mint.Extend(chain, s.Key, content, sdjwt.Binding{IssuedAt: now, Audience: audience, Nonce: rand.Text()})
}

func (s Signer) owed(q api.Quote) mandate.Payment {
	instrument := mandate.Instrument{ID: q.Instrument.ID, Type: q.Instrument.Type}
	return mandate.Payment{TransactionID: q.TransactionID, Payee: q.Payee, Amount: q.Amount, Instrument: instrument, PISP: mint.Optional(s.PISP)}
}

// claim signs what pays a quote. It has no exp, so that it outlasts a review.
func (s Signer) claim(q api.Quote, now time.Time) (claim api.QuotePayment, err error) {
	if claim.PaymentMandate, err = s.closePayment(s.owed(q), now); err != nil || s.CheckoutMandate == "" {
		return claim, err
	}
	shown, err := s.discloseCheckout(q.CheckoutJWT)
	if err != nil {
		return claim, err
	}
	if shown != s.CheckoutMandate { // a payment.reference names it whole; only the service sees this
		claim.OpenCheckoutMandate = s.CheckoutMandate
	}
	claim.CheckoutMandate, err = s.extend(shown, mandate.ClosedCheckout{CheckoutJWT: q.CheckoutJWT, IssuedAt: now}, s.MerchantAudience, now)
	return claim, err
}

func (s Signer) closePayment(payment mandate.Payment, now time.Time) (string, error) {
	shown, err := mandate.Disclose(s.Mandate, payment)
	if err != nil {
		return "", err
	}
	return s.extend(shown, mandate.Closed{Payment: payment, IssuedAt: now}, s.Audience, now)
}

func (s Signer) discloseCheckout(checkoutJWT string) (string, error) {
	cart, err := mandate.ParseCheckout(checkoutJWT)
	if err != nil {
		return "", err
	}
	return mint.DiscloseFor(s.CheckoutMandate, cart)
}
