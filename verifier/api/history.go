package api

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/mandate"
)

// An Event is one entry of a history. Seq numbers an account's events from 1, with no gaps.
type Event struct {
	Type       string    `json:"type"`
	At         time.Time `json:"at"`
	Actor      string    `json:"actor"`
	AttemptID  *string   `json:"attempt_id"`
	Account    string    `json:"account,omitempty"`
	Seq        int64     `json:"seq"`
	MandateIDs []string  `json:"mandate_ids,omitempty"`

	Amount      mandate.Amount `json:"amount,omitzero"`
	Reason      string         `json:"reason,omitempty"`
	PaymentID   string         `json:"payment_id,omitempty"`
	ExceptionID string         `json:"exception_id,omitempty"`
	Note        string         `json:"note,omitempty"`
	Receipt     string         `json:"receipt,omitempty"`

	// Subject is the party, key or mandate that changed; Settings is what a party, key or account changed to.
	Subject  string         `json:"subject,omitempty"`
	Settings jsontext.Value `json:"settings,omitempty"`
}

// Events is one page of a history, oldest first.
type Events struct {
	Events []Event `json:"events"`
	Next   *string `json:"next"`
}

// An Exception is something that a person should look at.
type Exception struct {
	ID        string    `json:"id"`
	Kind      string    `json:"kind"`
	At        time.Time `json:"at"`
	Open      bool      `json:"open"`
	Account   string    `json:"account,omitempty"`
	AttemptID string    `json:"attempt_id,omitempty"`
	Reference string    `json:"reference,omitempty"`
	Detail    string    `json:"detail"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`
	Note      string    `json:"note,omitempty"`
}

// An ExceptionQuery selects exceptions by each field that is set.
type ExceptionQuery struct {
	AttemptID string `query:"attempt_id" validate:"id"`
	Reference string `query:"reference" validate:"id"`
	Kind      string `query:"kind" validate:"id"`
	Open      *bool  `query:"open"`
	Page
}

// Exceptions is one page of exceptions, newest first.
type Exceptions struct {
	Exceptions []Exception `json:"exceptions"`
	Next       *string     `json:"next"`
}

// A Closing says how an exception was dealt with.
type Closing struct {
	Note string `json:"note" validate:"required,note"`
}
