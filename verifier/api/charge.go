package api

import (
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A Charge is the part of an attempt that a settlement file can confirm.
type Charge struct {
	FoundBy   string         `json:"found_by,omitempty"` // in a look-up, the name or payment id that fits
	AttemptID string         `json:"attempt_id"`
	State     string         `json:"state"`
	Amount    mandate.Amount `json:"amount"`
	PaymentID string         `json:"payment_id,omitempty"`
	// OtherProcessors could have charged too, so this one's failure proves nothing. Only a look-up gives them.
	OtherProcessors []string `json:"other_processors,omitempty"`
}

// A ChargeQuery selects one processor's attempts by when they were made. From is included, To is not.
type ChargeQuery struct {
	Processor string    `query:"processor" validate:"id"` // a processor's key needs none
	From      time.Time `query:"from" validate:"required"`
	To        time.Time `query:"to" validate:"required"`
	Page
}

// A ChargeLookup asks for many of one processor's attempts at once, of whatever date.
type ChargeLookup struct {
	Processor  string   `query:"processor" validate:"id"`
	Names      []string `query:"names" validate:"max=1000,dive,id"` // attempt ids, or any form of reference
	PaymentIDs []string `query:"payment_ids" validate:"max=1000,dive,id"`
}

// Charges is one page of a period, oldest first, or all that a look-up found. Next is nil on the last page.
type Charges struct {
	Charges []Charge `json:"charges"`
	Next    *string  `json:"next"`
}
