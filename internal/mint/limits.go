package mint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mandated-ap2/mandated/mandate"
)

// Limits are what an open mandate allows. A zero member sets no limit.
type Limits struct {
	Min, Max, Budget    mandate.Amount
	Amount              mandate.Amount // the preset
	Frequency           mandate.Frequency
	MaxUses             int64
	Payees              []mandate.Merchant
	Instruments         []mandate.Instrument
	PISPs               []mandate.PISP
	NotBefore, NotAfter mandate.Date
	Reference           mandate.CheckoutReference

	Merchants []mandate.Merchant
	Items     []mandate.Requirement
}

// Validate reports limits that cannot be written, or that contradict each other.
func (l Limits) Validate() error {
	currency := cmp.Or(l.Max.Currency, l.Budget.Currency, l.Amount.Currency)
	if l.Min.Currency != "" && l.Max.Currency == "" {
		return errors.New("--min needs --max")
	}
	for _, amount := range []mandate.Amount{l.Min, l.Budget, l.Amount} {
		if amount.Currency != "" && amount.Currency != currency {
			return fmt.Errorf("the limits must share one currency, and have %s and %s", currency, amount.Currency)
		}
	}
	if l.Min.Minor > l.Max.Minor {
		return fmt.Errorf("--min %s is more than --max %s", l.Min, l.Max)
	}
	return nil
}

// Unbounded reports whether the limits, as a user's own, would be refused for having no cap.
func (l Limits) Unbounded() bool {
	capsEach := l.Max.Minor > 0 || l.Amount.Minor > 0 || l.Reference != mandate.CheckoutReference{}
	endless := l.Frequency == mandate.OnDemand && l.MaxUses == 0
	return l.Budget.Minor == 0 && (!capsEach || endless)
}

// Constraints returns a constraint for each limit that is set.
func (l Limits) Constraints() (constraints []mandate.Constraint) {
	add := func(isSet bool, constraint mandate.Constraint) {
		if isSet {
			constraints = append(constraints, constraint)
		}
	}
	add(l.Max.Minor > 0, mandate.AmountRange{Currency: l.Max.Currency, Min: l.Min.Minor, Max: l.Max.Minor})
	add(l.Budget.Minor > 0, mandate.BudgetOf(l.Budget))
	add(l.Frequency != "" || l.MaxUses > 0, mandate.Recurrence{Frequency: cmp.Or(l.Frequency, mandate.OnDemand), MaxOccurrences: Optional(l.MaxUses)})
	add(len(l.Payees) > 0, mandate.AllowedPayees{Allowed: l.Payees})
	add(len(l.Instruments) > 0, mandate.AllowedInstruments{Allowed: l.Instruments})
	add(len(l.PISPs) > 0, mandate.AllowedPISPs{Allowed: l.PISPs})
	window := mandate.ExecutionWindow{NotBefore: Optional(l.NotBefore), NotAfter: Optional(l.NotAfter)}
	add(window != mandate.ExecutionWindow{}, window)
	add(l.Reference != mandate.CheckoutReference{}, l.Reference)
	add(len(l.Merchants) > 0, mandate.AllowedMerchants{Allowed: l.Merchants})
	add(len(l.Items) > 0, mandate.RequiredItems{Items: numbered(l.Items)})
	return constraints
}

func numbered(requirements []mandate.Requirement) []mandate.Requirement {
	requirements = slices.Clone(requirements)
	for i := range requirements {
		requirements[i].ID = fmt.Sprintf("item-%d", i+1)
	}
	return requirements
}

// Optional returns nil for a zero value.
func Optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
