package api

import (
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// An Attempt is one closed Payment Mandate and what became of it. A refused one
// has blanks where the mandate had nothing valid.
type Attempt struct {
	ID            string             `json:"id"`
	Account       string             `json:"account"`
	State         string             `json:"state"`
	Reference     string             `json:"reference"`
	References    mandate.References `json:"references"`
	TransactionID string             `json:"transaction_id"`
	Amount        mandate.Amount     `json:"amount"`
	Payee         mandate.Merchant   `json:"payee"`
	Instrument    mandate.Instrument `json:"instrument"`
	MandateIDs    []string           `json:"mandate_ids"`
	AP2Version    string             `json:"ap2_version"`
	CreatedAt     time.Time          `json:"created_at"`
	Client        string             `json:"client"`
	Advice        string             `json:"advice"`
	NextAction    NextAction         `json:"next_action"`

	Processor             string `json:"processor,omitempty"`
	PaymentID             string `json:"payment_id,omitempty"`
	PSPConfirmationID     string `json:"psp_confirmation_id,omitempty"`
	NetworkConfirmationID string `json:"network_confirmation_id,omitempty"`
	Error                 string `json:"error,omitempty"`
	ErrorDescription      string `json:"error_description,omitempty"`
	DeclineCode           string `json:"decline_code,omitempty"`
	Reason                string `json:"reason,omitempty"`
	Receipt               string `json:"receipt,omitempty"`

	Refunds []Refund `json:"refunds,omitempty"`
}

// A Refund is money that went back for a settled payment.
type Refund struct {
	RefundID string         `json:"refund_id"`
	Amount   mandate.Amount `json:"amount"`
	At       time.Time      `json:"at"`
}

// Page asks for part of a list. The zero value is the first 100.
type Page struct {
	Limit  *int   `query:"limit" validate:"omitnil,min=1,max=1000"`
	Cursor string `query:"cursor" validate:"note"`
}

// An AttemptQuery selects attempts by each field that is set.
type AttemptQuery struct {
	Account       string    `query:"account" validate:"id"`
	MandateID     string    `query:"mandate_id" validate:"id"`
	TransactionID string    `query:"transaction_id" validate:"id"`
	PayeeID       string    `query:"payee_id" validate:"id"`
	State         string    `query:"state" validate:"omitempty,oneof=refused review pending submitted unknown succeeded failed expired cancelled"`
	PaymentID     string    `query:"payment_id" validate:"id"`
	From          time.Time `query:"from"`
	To            time.Time `query:"to"`
	Page
}

// Attempts is one page of attempts, newest first. Next is nil on the last.
type Attempts struct {
	Attempts []Attempt `json:"attempts"`
	Next     *string   `json:"next"`
}

// A Purchase is one checkout of one account, with its attempts, oldest first.
type Purchase struct {
	TransactionID string    `json:"transaction_id"`
	Outcome       string    `json:"outcome"`
	OrderID       *string   `json:"order_id"`
	Attempts      []Attempt `json:"attempts"`
}
