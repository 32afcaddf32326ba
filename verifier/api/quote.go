package api

import (
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A QuoteRequest asks what a cart costs. The merchant sets the price and the payee.
type QuoteRequest struct {
	Account    string             `json:"account,omitempty" validate:"id"`
	MerchantID string             `json:"merchant_id" validate:"required,id"` // a party's id
	CartID     string             `json:"cart_id" validate:"required,id"`
	Instrument mandate.Instrument `json:"instrument" validate:"required"` // only its id and type count
}

// A Quote is a merchant's signed price for a cart. It is paid at most once.
type Quote struct {
	ID              string           `json:"id"`
	Account         string           `json:"account"`
	MerchantID      string           `json:"merchant_id"`
	CartID          string           `json:"cart_id"`
	Payee           mandate.Merchant `json:"payee"`
	Amount          mandate.Amount   `json:"amount"`
	Instrument      Instrument       `json:"instrument"`
	CheckoutJWT     string           `json:"checkout_jwt"`
	TransactionID   string           `json:"transaction_id"`
	CreatedAt       time.Time        `json:"created_at"`
	ExpiresAt       time.Time        `json:"expires_at"`
	PayeePaidBefore bool             `json:"payee_paid_before"` // by this account, when the quote was made

	Payment *QuoteStatus `json:"payment,omitzero"` // nil until it is claimed
}

// A QuotePayment claims a quote. It may be empty if the quote has been claimed.
type QuotePayment struct {
	PaymentMandate      string `json:"payment_mandate,omitempty" validate:"text"`
	CheckoutMandate     string `json:"checkout_mandate,omitempty" validate:"text"`
	OpenCheckoutMandate string `json:"open_checkout_mandate,omitempty" validate:"text"`
}

// Presentation shows the ledger the quote's checkout too, by which it knows two quotes for one cart as one purchase.
func (p QuotePayment) Presentation(q Quote) Presentation {
	return Presentation{
		PaymentMandate: p.PaymentMandate, CheckoutJWT: q.CheckoutJWT,
		CheckoutMandate: p.CheckoutMandate, OpenCheckoutMandate: p.OpenCheckoutMandate,
	}
}

// A QuoteStatus is how a quote's payment stands. It holds no token, mandate or receipt.
type QuoteStatus struct {
	// Status is review, pending, unknown, succeeded, failed, refused, expired or cancelled.
	Status      string     `json:"status"`
	AttemptID   string     `json:"attempt_id,omitempty"` // empty until the ledger has decided
	Reason      string     `json:"reason,omitempty"`
	DeclineCode string     `json:"decline_code,omitempty"`
	OrderID     string     `json:"order_id,omitempty"`
	Advice      string     `json:"advice"`
	NextAction  NextAction `json:"next_action"`
}

// The reasons of problems that only quotes have.
const (
	QuoteExpired        = "quote_expired"        // 409
	QuoteMismatch       = "quote_mismatch"       // 422: the mandate is for another payment
	NotQuotable         = "not_quotable"         // 422: the merchant is not set up for quotes
	CartUnknown         = "cart_unknown"         // 422
	CheckoutInvalid     = "checkout_invalid"     // 422
	MerchantUnavailable = "merchant_unavailable" // 424
)

// A SignedCheckout is what a merchant's checkout_url answers.
type SignedCheckout struct {
	CheckoutJWT string `json:"checkout_jwt"`
}

// A Completion is what a merchant's complete_url is sent. It has the Checkout Mandate, or else the checkout.
type Completion struct {
	Token           string `json:"token"`
	Reference       string `json:"reference"` // of the closed Payment Mandate
	CheckoutMandate string `json:"checkout_mandate,omitempty"`
	CheckoutJWT     string `json:"checkout_jwt,omitempty"`
}

// CompletionReceipts is what a merchant's complete_url answers.
type CompletionReceipts struct {
	PaymentReceipt  string `json:"payment_receipt,omitempty"`
	CheckoutReceipt string `json:"checkout_receipt,omitempty"`
}
