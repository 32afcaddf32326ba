package api

// Limits are the operator's bounds on an account, whatever its mandates allow.
type Limits struct {
	Frozen bool `json:"frozen,omitzero"`
	// PerPayment and PerDay map a currency to minor units. One that is not nil refuses every other currency.
	PerPayment      map[string]int64 `json:"per_payment,omitzero" validate:"dive,keys,currency,endkeys,min=0,max=9007199254740991"`
	PerDay          map[string]int64 `json:"per_day,omitzero" validate:"dive,keys,currency,endkeys,min=0,max=9007199254740991"`
	Attempts        *Velocity        `json:"attempts,omitzero"`
	ReviewNewPayees bool             `json:"review_new_payees,omitzero"`
}

// Velocity caps the attempts that get a hold within a rolling window, of at most 366 days.
type Velocity struct {
	Count         int64 `json:"count" validate:"min=1"`
	WindowSeconds int64 `json:"window_seconds" validate:"min=1,max=31622400"`
}

// Freeze is a pause for one account.
type Freeze struct {
	Frozen *bool `json:"frozen" validate:"required"`
}

// A Review is a person's decision on a payment to a new payee.
type Review struct {
	Approve *bool  `json:"approve" validate:"required"`
	Note    string `json:"note,omitempty" validate:"note"`
}
