package mandate

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// AmountRange limits each payment, in minor units with both ends included.
type AmountRange struct {
	Currency string `json:"currency"`
	Min      int64  `json:"min,omitzero"`
	Max      int64  `json:"max"`
}

// Type implements [Constraint].
func (AmountRange) Type() string { return "payment.amount_range" }

func (c AmountRange) validate() error {
	if c.Min < 0 || c.Max < 0 {
		return fmt.Errorf("the range from %d to %d has a negative end", c.Min, c.Max)
	}
	return validateCurrency(c.Currency)
}

func (c AmountRange) judge(r *review) Reason {
	pay := r.Payment.Amount
	return cmp.Or(
		unless(pay.Currency == c.Currency, CurrencyMismatch),
		unless(c.Min <= pay.Minor && pay.Minor <= c.Max, AmountOutOfRange),
	)
}

func (c AmountRange) explain(r *review) string {
	return fmt.Sprintf("the payment is %s; the mandate allows %s to %s", r.Payment.Amount, Amount{c.Min, c.Currency}, Amount{c.Max, c.Currency})
}

// BudgetLimit limits the sum of all payments. [BudgetUnits] says how Max is read; [BudgetOf] writes it.
type BudgetLimit struct {
	Currency string  `json:"currency"`
	Max      Decimal `json:"max"`
}

// BudgetOf returns a budget in major units with a decimal point, as AP2's SDK writes it.
func BudgetOf(total Amount) BudgetLimit {
	major := Decimal(total.Major())
	if !major.hasPoint() {
		major += ".0"
	}
	return BudgetLimit{Currency: total.Currency, Max: major}
}

// Type implements [Constraint].
func (BudgetLimit) Type() string { return "payment.budget" }

func (c BudgetLimit) validate() error {
	_, err := c.Max.scaled(0)
	if err != nil {
		return fmt.Errorf("max %w", err)
	}
	return validateCurrency(c.Currency)
}

// The amount is for [Terms.CheckBudget] to judge, as it depends on earlier payments.
func (c BudgetLimit) judge(r *review) Reason {
	return unless(r.Payment.Amount.Currency == c.Currency, CurrencyMismatch)
}

func (c BudgetLimit) explain(r *review) string {
	return fmt.Sprintf("the payment is in %s; the budget is in %s, with max written as %s", r.Payment.Amount.Currency, c.Currency, c.Max)
}

// inMinorUnits reads Max. A wrong guess is a hundredfold overspend, so an unclear number gets the lower reading.
func (c BudgetLimit) inMinorUnits(units BudgetUnits) (Budget, error) {
	budget := Budget{Currency: c.Currency}
	var err error
	if units == MajorUnits || (units == "" && c.Max.hasPoint()) {
		budget.Max, err = c.Max.scaled(exponent(c.Currency))
		return budget, err
	}
	if units == "" {
		if budget.MaxIfMajor, err = c.Max.scaled(exponent(c.Currency)); err != nil {
			budget.MaxIfMajor = MaxMinor
		}
	}
	budget.Max, err = c.Max.scaled(0)
	return budget, err
}

// Recurrence lets an open mandate pay repeatedly.
type Recurrence struct {
	Frequency      Frequency `json:"frequency"`
	MaxOccurrences *int64    `json:"max_occurrences,omitzero"`
}

var errUnknownFrequency = errors.New("is not a known frequency")

// Type implements [Constraint].
func (Recurrence) Type() string { return "payment.agent_recurrence" }

func (c Recurrence) validate() error {
	if c.Frequency.rank() < 0 {
		return fmt.Errorf("%s %w: use one of %v", quote(string(c.Frequency)), errUnknownFrequency, frequenciesByPeriod)
	}
	if c.MaxOccurrences != nil && *c.MaxOccurrences < 0 {
		return fmt.Errorf("max_occurrences %d is negative", *c.MaxOccurrences)
	}
	return nil
}

// Spacing and count depend on earlier payments: they go into [Terms].
func (Recurrence) judge(*review) Reason { return "" }

func (c Recurrence) explain(*review) string {
	if c.MaxOccurrences == nil {
		return fmt.Sprintf("the mandate recurs %s, any number of times", c.Frequency)
	}
	return fmt.Sprintf("the mandate recurs %s, at most %d times", c.Frequency, *c.MaxOccurrences)
}

// ExecutionWindow limits when the payment is made, with both ends included.
type ExecutionWindow struct {
	NotBefore *Date `json:"not_before,omitzero"`
	NotAfter  *Date `json:"not_after,omitzero"`
}

// Type implements [Constraint].
func (ExecutionWindow) Type() string { return "payment.execution_date" }

// Any two dates make a window, though perhaps an empty one.
func (ExecutionWindow) validate() error { return nil }

func (c ExecutionWindow) judge(r *review) Reason {
	due := r.due()
	early := c.NotBefore != nil && due.Before(c.NotBefore.Time)
	late := c.NotAfter != nil && due.After(c.NotAfter.last())
	return unless(!early && !late, ExecutionDate)
}

func (c ExecutionWindow) explain(r *review) string {
	window := "any time"
	if c.NotBefore != nil {
		window += " from " + c.NotBefore.String()
	}
	if c.NotAfter != nil {
		window += " up to " + c.NotAfter.String()
	}
	return fmt.Sprintf("the payment is due at %s; the mandate allows %s", timestamp(r.due()), window)
}

// settleExecutionDate puts a payment that may be made at any time of a day at the latest not_before within that day.
func (r *review) settleExecutionDate() {
	if r.Payment.ExecutionDate.IsZero() || ifPresent(r.chain.closed().content.Members, "execution_date", &r.signedDate) != nil {
		return
	}
	for _, l := range r.chain.opens() {
		for _, window := range constraintsOf[ExecutionWindow](l.open) {
			if from := window.NotBefore; from != nil && from.Time.After(r.Payment.ExecutionDate) && !from.Time.After(r.signedDate.last()) {
				r.Payment.ExecutionDate = from.Time
			}
		}
	}
}

// due is the first instant at which the money can move. Backdating a payment does not reopen a window.
func (r *review) due() time.Time {
	if r.Payment.ExecutionDate.After(r.policy.Now) {
		return r.Payment.ExecutionDate
	}
	return r.policy.Now
}
