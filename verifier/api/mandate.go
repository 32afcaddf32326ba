package api

import "time"

// A Mandate is an open mandate's counters.
type Mandate struct {
	ID            string     `json:"id"`
	Account       string     `json:"account"`
	Revoked       bool       `json:"revoked"`
	ExpiresAt     *time.Time `json:"expires_at"`
	Budget        *Budget    `json:"budget"`
	Uses          int64      `json:"uses"`
	MaxUses       *int64     `json:"max_uses"`
	NextAllowedAt *time.Time `json:"next_allowed_at"`
}

// A Budget is in minor units.
type Budget struct {
	Currency  string `json:"currency"`
	Max       int64  `json:"max"`
	Settled   int64  `json:"settled"`
	Reserved  int64  `json:"reserved"`
	Remaining int64  `json:"remaining"`
}

// A MandateQuery selects an account's mandates. A key that is confined to one need not name it.
type MandateQuery struct {
	Account string `query:"account" validate:"id"`
	Page
}

// Mandates is one page of mandates.
type Mandates struct {
	Mandates []Mandate `json:"mandates"`
	Next     *string   `json:"next"`
}
