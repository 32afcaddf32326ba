// Package evidence explains a decision from its recorded event, bundles the log's entries
// about one attempt, and verifies such a bundle with no service. docs/evidence.md has the format.
package evidence

import (
	"fmt"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
)

// An Explanation is one decision, worked out again from its event.
type Explanation struct {
	AttemptID     string             `json:"attempt_id"`
	Account       string             `json:"account"`
	TransactionID string             `json:"transaction_id"`
	Amount        mandate.Amount     `json:"amount"`
	Payee         mandate.Merchant   `json:"payee"`
	Instrument    mandate.Instrument `json:"instrument"`
	Reason        mandate.Reason     `json:"reason,omitempty"` // empty unless it was refused

	Presentation mandate.Presentation `json:"presentation"`
	VerifiedAt   time.Time            `json:"verified_at"`
	Audiences    []string             `json:"audiences"`
	Relied       []mandate.Reliance   `json:"relied"` // the issuer first

	// Checks are those that need no history, and then the ledger's.
	Checks   []mandate.Check `json:"checks"`
	Mandates []Standing      `json:"mandates"` // the user's first

	assessment *mandate.Assessment
}

// A Standing is one open mandate's counters around a decision. A refusal leaves them as they were.
type Standing struct {
	ID       string          `json:"id"`
	Currency string          `json:"currency,omitempty"` // of its budget
	Before   budget.Counters `json:"before"`
	After    budget.Counters `json:"after"`
}

// Explain takes the event that decided an attempt, with its presentation.
func Explain(decision *budget.Event) (Explanation, error) {
	d := decision.Data
	a, err := replay(d)
	switch {
	case err != nil:
		return Explanation{}, fmt.Errorf("the recorded Payment Mandate does not verify under the recorded keys: %v", err) //nolint:errorlint // a wrapped refusal would read as the caller's fault
	case a.ID != decision.AttemptID || a.Payment.Amount != d.Amount || len(a.MandateIDs) != len(d.Counters):
		return Explanation{}, fmt.Errorf("the event is of attempt %s for %s, and its Payment Mandate is %s for %s", decision.AttemptID, d.Amount, a.ID, a.Payment.Amount)
	}
	e := Explanation{
		AttemptID: a.ID, Account: decision.Account, Reason: d.Reason, assessment: a,
		TransactionID: a.Payment.TransactionID, Amount: a.Payment.Amount, Payee: a.Payment.Payee, Instrument: a.Payment.Instrument,
		Presentation: *d.Presentation, VerifiedAt: d.VerifiedAt, Audiences: d.Audiences, Relied: d.Relied, Checks: a.Checks(),
	}
	for i, after := range d.Counters {
		e.addStanding(i, after)
	}
	e.Checks = append(e.Checks, decisionCheck(decision))
	return e, nil
}

func (e *Explanation) addStanding(position int, after budget.Counters) {
	s := Standing{ID: e.assessment.MandateIDs[position], Before: after, After: after}
	if terms := e.assessment.Terms; position < len(terms) && terms[position].Budget != nil {
		s.Currency = terms[position].Budget.Currency
	}
	if e.Reason == "" {
		s.Before.Uses--
		if after.Max != nil {
			s.Before.Reserved -= e.Amount.Minor
		}
	}
	e.Mandates = append(e.Mandates, s)
	if after.Max != nil {
		e.Checks = append(e.Checks, s.budgetCheck(mandateName(position), e.Amount))
	}
	e.Checks = append(e.Checks, s.usesCheck(mandateName(position)))
}

func mandateName(position int) string {
	if position == 0 {
		return "the user's open mandate"
	}
	return fmt.Sprintf("open mandate %d", position+1)
}

func (s *Standing) money(minor int64) mandate.Amount {
	return mandate.Amount{Minor: minor, Currency: s.Currency}
}

func (s *Standing) budgetCheck(subject string, pay mandate.Amount) mandate.Check {
	c := s.Before
	terms := mandate.Terms{Budget: &mandate.Budget{Currency: s.Currency, Max: *c.Max}}
	return mandate.Check{
		Name: "budget", Subject: subject, Reason: reasonOf(terms.CheckBudget(c.Settled+c.Reserved, pay)),
		Detail: fmt.Sprintf("of %s, %s was settled and %s reserved; the payment is %s", s.money(*c.Max), s.money(c.Settled), s.money(c.Reserved), pay),
	}
}

func (s *Standing) usesCheck(subject string) mandate.Check {
	c := s.Before
	check := mandate.Check{Name: "uses", Subject: subject, Detail: fmt.Sprintf("this is use %d, and their number has no limit", c.Uses+1)}
	if c.MaxUses != nil {
		check.Detail = fmt.Sprintf("this is use %d of at most %d", c.Uses+1, *c.MaxUses)
		check.Reason = reasonOf(mandate.Terms{MaxUses: c.MaxUses}.CheckUses(c.Uses))
	}
	return check
}

func reasonOf(refusal *mandate.Refusal) mandate.Reason {
	if refusal == nil {
		return ""
	}
	return refusal.Reason
}

func decisionCheck(decision *budget.Event) mandate.Check {
	check := mandate.Check{Name: "decision", Reason: decision.Data.Reason}
	switch stateOf(decision) {
	case budget.Refused:
		check.Detail = "refused: " + claimOf(decision.Data.Receipt, "error_description")
	case budget.Review:
		check.Detail = "the amount was held for a person to review"
	default:
		check.Detail = "accepted: the account, revocation, the purchase, spacing and the account's limits allowed it too"
	}
	return check
}
