package api

import (
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A Presentation asks whether money may move.
type Presentation struct {
	Account             string `json:"account,omitempty" validate:"id"`
	PaymentMandate      string `json:"payment_mandate" validate:"required"`
	CheckoutMandate     string `json:"checkout_mandate,omitempty" validate:"text"`
	CheckoutJWT         string `json:"checkout_jwt,omitempty" validate:"text"`
	OpenCheckoutMandate string `json:"open_checkout_mandate,omitempty" validate:"text"`
	OpenCheckoutHash    string `json:"open_checkout_hash,omitempty" validate:"id"`
	Nonce               string `json:"nonce,omitempty" validate:"text"`
	DryRun              bool   `json:"dry_run,omitzero"`
}

// A Decision answers a presentation that was not refused.
type Decision struct {
	Attempt        *Attempt  `json:"attempt,omitempty"`
	Receipt        string    `json:"receipt,omitempty"`
	Deferred       []string  `json:"deferred"`
	Token          string    `json:"token,omitempty"`
	TokenExpiresAt time.Time `json:"token_expires_at,omitzero"`

	DryRun   bool      `json:"dry_run,omitzero"`
	Mandates []Mandate `json:"mandates,omitzero"`

	// Resent says that this closed mandate had been presented before. It travels as the status.
	Resent bool `json:"-"`
}

// A Redemption trades a token for the credential.
type Redemption struct {
	Token            string         `json:"token" validate:"required,id"`
	TransactionID    string         `json:"transaction_id" validate:"required,id"`
	PayeeID          string         `json:"payee_id" validate:"required,id"`
	Amount           mandate.Amount `json:"amount" validate:"required,money"`
	OpenCheckoutHash string         `json:"open_checkout_hash,omitempty" validate:"id"`
}

// A Grant is what a processor needs to charge.
type Grant struct {
	Attempt        Attempt `json:"attempt"`
	Credential     *string `json:"credential"`
	PaymentMandate string  `json:"payment_mandate"`
	IdempotencyKey string  `json:"idempotency_key"`
}

// A Receipt is a processor's signed word on a charge, or a merchant's on an order.
type Receipt struct {
	PaymentReceipt  string `json:"payment_receipt,omitempty" validate:"required_without=CheckoutReceipt"`
	CheckoutReceipt string `json:"checkout_receipt,omitempty" validate:"excluded_with=PaymentReceipt"`
	// CheckoutMandate is what the Checkout Receipt refers to, in case no presentation came with it.
	CheckoutMandate string `json:"checkout_mandate,omitempty" validate:"excluded_with=PaymentReceipt,text"`
}

// A ReceiptResult says what a receipt did: its outcome is applied, duplicate or conflict.
type ReceiptResult struct {
	Outcome   string `json:"outcome"`
	AttemptID string `json:"attempt_id"`
	State     string `json:"state"`
}

// A Resolution ends an attempt that no receipt has ended.
type Resolution struct {
	Outcome               string `json:"outcome" validate:"required,oneof=succeeded failed"`
	Note                  string `json:"note" validate:"required,note"`
	PaymentID             string `json:"payment_id,omitempty" validate:"required_if=Outcome succeeded,id"`
	PSPConfirmationID     string `json:"psp_confirmation_id,omitempty" validate:"id"`
	NetworkConfirmationID string `json:"network_confirmation_id,omitempty" validate:"id"`
	Error                 string `json:"error,omitempty" validate:"id"`
	ErrorDescription      string `json:"error_description,omitempty" validate:"note"`
	DeclineCode           string `json:"decline_code,omitempty" validate:"id"`
}

// A RefundReport says that money went back. The refund's id makes it safe to send again.
type RefundReport struct {
	PaymentID string         `json:"payment_id" validate:"required,id"`
	RefundID  string         `json:"refund_id" validate:"required,id"`
	Amount    mandate.Amount `json:"amount" validate:"required,money"`
	AttemptID string         `json:"attempt_id,omitempty" validate:"id"` // needed only if several have the payment_id
	Note      string         `json:"note,omitempty" validate:"note"`
}

// A Note is an optional reason for a cancellation or a revocation, kept in the history.
type Note struct {
	Note string `json:"note,omitempty" validate:"note"`
}
