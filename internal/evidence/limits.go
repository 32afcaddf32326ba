package evidence

import (
	"fmt"
	"strings"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
)

// limits compares the recorded counters with the signed terms, wherever the attempt took money:
// at the decision, and at a success that came after its hold was released.
func (r *record) limits() Finding {
	switch {
	case r.Reason != "":
		return passed("the refusal reserved nothing")
	case len(r.Mandates) == 0:
		return passed("the user signed this one payment, so there is no open mandate to count against")
	}
	var f Finding
	var last budget.State
	for _, e := range r.own {
		state := stateOf(e)
		if state == "" {
			continue
		}
		if !last.Holds() && f.Result != Failed {
			f = r.limitsAfter(e)
		}
		last = state
	}
	return f
}

func (r *record) limitsAfter(e *budget.Event) Finding {
	terms := r.assessment.Terms
	if len(terms) != len(e.Data.Counters) {
		return failed("%s counts %d open mandates, and the terms of %d can be read", e.Type, len(e.Data.Counters), len(terms))
	}
	words := make([]string, len(terms))
	for i, c := range e.Data.Counters {
		words[i] = mandateName(i) + " stood at " + usage(terms[i], c)
		if !within(terms[i], c, r.Amount) {
			return failed("after %s, %s", e.Type, words[i])
		}
	}
	return passed("with this payment, %s", strings.Join(words, "; "))
}

// within reports whether counters that include a payment left room for it.
func within(t mandate.Terms, after budget.Counters, pay mandate.Amount) bool {
	committed := after.Settled + after.Reserved - pay.Minor
	counted := after.Uses > 0 && (t.Budget == nil || committed >= 0)
	return counted && t.CheckUses(after.Uses-1) == nil && t.CheckBudget(committed, pay) == nil
}

func usage(t mandate.Terms, c budget.Counters) string {
	text := fmt.Sprintf("use %d", c.Uses)
	if t.MaxUses != nil {
		text += fmt.Sprintf(" of %d", *t.MaxUses)
	}
	if b := t.Budget; b != nil {
		s := Standing{Currency: b.Currency}
		text += fmt.Sprintf(" and %s of %s", s.money(c.Settled+c.Reserved), s.money(b.Max))
	}
	return text
}
