package api

import (
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// An Overview is how the service stands or, for a confined key, its account. An attempt
// counts on the day, in UTC, on which it was presented.
type Overview struct {
	From     time.Time      `json:"from"` // the start of the first of 30 days; the last is today
	Paused   bool           `json:"paused"`
	Volumes  []Volume       `json:"volumes"`  // by currency code
	Refusals []RefusalCount `json:"refusals"` // the commonest first

	OldestHolds []Attempt `json:"oldest_holds"`
	Unknown     int64     `json:"unknown"` // attempts whose outcome nobody knows

	Reviews     []Attempt `json:"reviews"` // the oldest that wait
	ReviewCount int64     `json:"review_count"`

	Exceptions     []Exception `json:"exceptions"` // the newest that are open
	ExceptionCount int64       `json:"exception_count"`
	// MoreExceptions says that counting stopped at ExceptionCount.
	MoreExceptions bool `json:"more_exceptions"`
}

// A Volume is the payments in one currency. Refunds are not subtracted, and a sum stops at [mandate.MaxMinor].
type Volume struct {
	Currency     string         `json:"currency"`
	Settled      mandate.Amount `json:"settled"`
	SettledCount int64          `json:"settled_count"`
	Held         mandate.Amount `json:"held"` // at present, however old the hold
	HeldCount    int64          `json:"held_count"`
	Days         []DayVolume    `json:"days"` // every day, oldest first
}

// A DayVolume is what settled of one day's attempts.
type DayVolume struct {
	Day     time.Time      `json:"day"`
	Settled mandate.Amount `json:"settled"`
	Count   int64          `json:"count"`
}

// A RefusalCount is how many attempts were refused for a reason.
type RefusalCount struct {
	Reason string `json:"reason"`
	Count  int64  `json:"count"`
}

// Found is all that a text names.
type Found struct {
	Attempts   []Attempt   `json:"attempts"` // newest first
	Mandates   []Mandate   `json:"mandates"`
	Accounts   []Account   `json:"accounts"`
	Exceptions []Exception `json:"exceptions"`
	More       bool        `json:"more"` // some attempts or exceptions are left out
}

// A MandateDetail explains an open mandate. One that was revoked before any use has only its counters.
type MandateDetail struct {
	Mandate   Mandate          `json:"mandate"`
	ParentIDs []string         `json:"parent_ids"` // what it was delegated from, the user's mandate first
	Clauses   []mandate.Clause `json:"clauses"`    // as its first accepted chain disclosed them
	Spending  []SpendingPoint  `json:"spending"`   // oldest first
	Sampled   bool             `json:"sampled"`    // Spending leaves out some changes
}

// A SpendingPoint is a mandate's counters after an event. With no budget, only Uses moves.
type SpendingPoint struct {
	At       time.Time `json:"at"`
	Settled  int64     `json:"settled"`
	Reserved int64     `json:"reserved"`
	Uses     int64     `json:"uses"`
}
