package mandate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Frequency is how often an open mandate may be used.
type Frequency string

// The frequencies of payment.agent_recurrence.
const (
	OnDemand  Frequency = "ON_DEMAND"
	Daily     Frequency = "DAILY"
	Weekly    Frequency = "WEEKLY"
	Biweekly  Frequency = "BIWEEKLY"
	Monthly   Frequency = "MONTHLY"
	Quarterly Frequency = "QUARTERLY"
	Annually  Frequency = "ANNUALLY"
)

var frequenciesByPeriod = []Frequency{OnDemand, Daily, Weekly, Biweekly, Monthly, Quarterly, Annually}

// rank orders frequencies by the length of their period. It is -1 for an unknown one.
func (f Frequency) rank() int { return slices.Index(frequenciesByPeriod, f) }

// Terms are the limits of one open mandate that only a ledger can enforce.
// Repeated constraints are folded to the strictest.
type Terms struct {
	Budget    *Budget   `json:"budget,omitzero"`
	Frequency Frequency `json:"frequency,omitzero"`  // empty with no recurrence
	MaxUses   *int64    `json:"max_uses,omitzero"`   // 1 with neither budget nor recurrence
	ExpiresAt time.Time `json:"expires_at,omitzero"` // the earliest exp of this mandate and those above it
}

// Budget is the most that all payments under a mandate may add up to, in minor units.
type Budget struct {
	Currency string `json:"currency"`
	Max      int64  `json:"max"`
	// MaxIfMajor is what Max would be if the mandate meant major units. It is non-zero
	// only while the units are unclear, and serves to explain a refusal, never to allow.
	MaxIfMajor int64 `json:"max_if_major,omitzero"`
	// Delegated says that an agent wrote the unclear number, so the issuer's budget_units cannot raise it.
	Delegated bool `json:"delegated,omitzero"`
}

// CheckUses decides whether the mandate may be used again after so many uses.
func (t Terms) CheckUses(uses int64) *Refusal {
	switch {
	case t.MaxUses == nil || uses < *t.MaxUses:
		return nil
	case t.Frequency == "":
		return Refuse(MandateUsed, "the open mandate has neither a budget nor a recurrence, so it pays once, and it has been used")
	default:
		return Refuse(OccurrencesExceeded, "the open mandate has max_occurrences %d, and its uses number %d", *t.MaxUses, uses)
	}
}

// CheckBudget decides whether pay fits the budget beside what is committed: settled plus reserved.
func (t Terms) CheckBudget(committed int64, pay Amount) *Refusal {
	b := t.Budget
	if b == nil {
		return nil
	}
	fits := func(limit int64) bool { return committed <= limit && pay.Minor <= limit-committed }
	switch {
	case pay.Currency != b.Currency:
		return Refuse(CurrencyMismatch, "the payment is %s, and the budget is %s", pay, b.amount(b.Max))
	case fits(b.Max):
		return nil
	case fits(b.MaxIfMajor):
		return Refuse(BudgetUnitsUnclear, "the budget's max has no decimal point, so it is read as %s; %s would fit only if it means %s. %s",
			b.amount(b.Max), pay, b.amount(b.MaxIfMajor), b.remedy())
	default:
		return Refuse(BudgetExceeded, "the payment is %s, and %s remains of a budget of %s", pay, b.amount(max(0, b.Max-committed)), b.amount(b.Max))
	}
}

func (b Budget) remedy() string {
	if b.Delegated {
		return "The agent that delegated it must write max with a decimal point"
	}
	return "Write max with a decimal point, or set the issuer's budget_units"
}

func (b Budget) amount(minor int64) Amount { return Amount{Minor: minor, Currency: b.Currency} }

// limitBudget folds in one more budget. Both are in the payment's currency, or the payment is refused.
func (t *Terms) limitBudget(b Budget) {
	if old := t.Budget; old != nil {
		b.MaxIfMajor = min(cmp.Or(b.MaxIfMajor, b.Max), cmp.Or(old.MaxIfMajor, old.Max))
		b.Max = min(b.Max, old.Max)
	}
	if b.MaxIfMajor == b.Max {
		b.MaxIfMajor = 0
	}
	t.Budget = &b
}

// limitRecurrence folds in one more recurrence.
func (t *Terms) limitRecurrence(r Recurrence) {
	if r.Frequency.rank() > t.Frequency.rank() {
		t.Frequency = r.Frequency
	}
	if r.MaxOccurrences != nil && (t.MaxUses == nil || *r.MaxOccurrences < *t.MaxUses) {
		t.MaxUses = new(*r.MaxOccurrences)
	}
}

// String describes the terms in words, such as "up to EUR 60.00 in all; recurs WEEKLY".
func (t Terms) String() string {
	var limits []string
	if t.Budget != nil {
		limits = append(limits, fmt.Sprintf("up to %s in all", t.Budget.amount(t.Budget.Max)))
	}
	if t.Frequency != "" {
		limits = append(limits, "recurs "+string(t.Frequency))
	}
	if t.MaxUses != nil {
		limits = append(limits, fmt.Sprintf("uses limited to %d", *t.MaxUses))
	}
	if !t.ExpiresAt.IsZero() {
		limits = append(limits, "until "+timestamp(t.ExpiresAt))
	}
	return strings.Join(limits, "; ")
}
