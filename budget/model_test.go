package budget

import (
	"cmp"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A model is the rules at their plainest. It keeps no counters, and works everything out from its attempts.
type model struct {
	now      time.Time
	attempts []*modelAttempt
	owners   map[string]string
	revoked  map[string]bool
}

type modelAttempt struct {
	id, account, purchase, cart, payee string
	amount                             int64
	chain                              []open

	state                        State
	at, deadline, redeemedAt     time.Time
	verdict, redeemer, paymentID string
	settler                      string
	overtaken                    bool
}

func (a *modelAttempt) in(states ...State) bool { return slices.Contains(states, a.state) }
func (a *modelAttempt) holds() bool             { return a.in(Pending, Submitted, Unknown) }
func (a *modelAttempt) live() bool              { return a.holds() || a.in(Succeeded) }
func (a *modelAttempt) cancellable() bool       { return a.in(Pending) && a.payee != "stall" }

func (a *modelAttempt) under(id string) bool {
	return slices.ContainsFunc(a.chain, func(o open) bool { return o.id == id })
}

func (m *model) where(match func(*modelAttempt) bool) []*modelAttempt {
	return slices.DeleteFunc(slices.Clone(m.attempts), func(a *modelAttempt) bool { return !match(a) })
}

func (m *model) rivals(a *modelAttempt) []*modelAttempt {
	return m.where(func(b *modelAttempt) bool {
		return b != a && b.live() && b.account == a.account && (b.purchase == a.purchase || (a.cart != "" && b.cart == a.cart && b.payee == a.payee))
	})
}

func (m *model) reserve(a *modelAttempt) string {
	if a.verdict != "" {
		return a.verdict
	}
	verdict := cmp.Or(m.authority(a), m.purchase(a), m.limits(a), ok)
	if verdict == "409 outcome_unknown" {
		return verdict
	}
	a.verdict, a.state, a.at, a.deadline = verdict, Refused, m.now, m.now.Add(tokenTTL)
	if verdict == ok {
		a.state = Pending
		for _, o := range a.chain {
			m.owners[o.id] = a.account
		}
	}
	m.attempts = append(m.attempts, a)
	return verdict
}

func (m *model) authority(a *modelAttempt) string {
	switch {
	case slices.ContainsFunc(a.chain, func(o open) bool { return cmp.Or(m.owners[o.id], a.account) != a.account }):
		return "other_account"
	case slices.ContainsFunc(a.chain, func(o open) bool { return m.revoked[o.id] }):
		return "mandate_revoked"
	}
	return ""
}

func (m *model) purchase(a *modelAttempt) string {
	alike := func(b *modelAttempt) bool {
		return b.in(Unknown) && b.account == a.account && b.payee == a.payee && b.amount == a.amount
	}
	switch rivals := m.rivals(a); {
	case slices.ContainsFunc(rivals, func(b *modelAttempt) bool { return b.in(Succeeded) }):
		return "purchase_paid"
	case len(rivals) > 0:
		return "purchase_in_flight"
	case slices.ContainsFunc(m.attempts, alike):
		return "409 outcome_unknown"
	}
	return ""
}

func (m *model) limits(a *modelAttempt) string {
	var count, spacing, money string
	for _, o := range a.chain {
		uses := m.where(func(b *modelAttempt) bool { return b.live() && b.under(o.id) })
		total, due := a.amount, time.Time{}
		for _, use := range uses {
			total += use.amount
			due = slices.MaxFunc([]time.Time{due, use.at}, time.Time.Compare).Add(day)
		}
		if limit := o.terms.MaxUses; limit != nil && int64(len(uses)) >= *limit {
			count = cmp.Or(count, map[bool]string{true: "mandate_used", false: "occurrences_exceeded"}[o.terms.Frequency == ""])
		}
		if o.terms.Frequency == mandate.Daily && due.Sub(m.now) > 2*time.Hour {
			spacing = "too_soon"
		}
		if o.terms.Budget != nil && total > o.terms.Budget.Max {
			money = "budget_exceeded"
		}
	}
	return cmp.Or(count, spacing, money)
}

func (m *model) redeem(a *modelAttempt, processor string) string {
	switch {
	case a.holds() && a.redeemer == processor && m.now.Sub(a.redeemedAt) < 23*time.Hour:
		return ok
	case !a.in(Pending) || !m.now.Before(a.deadline) || a.overtaken:
		return spent
	}
	a.state, a.redeemer, a.settler, a.redeemedAt, a.deadline = Submitted, processor, processor, m.now, m.now.Add(receiptTimeout)
	return ok
}

func (m *model) receipt(a *modelAttempt, processor, paymentID string) string {
	switch {
	case cmp.Or(a.redeemer, processor) != processor:
		return "wrong_processor"
	case a.holds():
		a.end(paymentID)
		a.settler = processor
		return "applied"
	case paymentID == a.paymentID && (paymentID == "" || cmp.Or(a.settler, processor) == processor):
		return "duplicate"
	case !a.in(Succeeded):
		a.end(paymentID)
		a.settler = processor
		for _, rival := range m.rivals(a) {
			rival.overtaken = true
			m.cancel(rival)
		}
	}
	return "conflict"
}

func (a *modelAttempt) end(paymentID string) {
	a.state, a.paymentID = Succeeded, paymentID
	if paymentID == "" {
		a.state = Failed
	}
}

func (m *model) resolve(a *modelAttempt, paymentID string) string {
	if a.in(Submitted, Unknown) {
		a.end(paymentID)
	}
	if a.in(Succeeded, Failed) && a.paymentID == paymentID {
		return ok
	}
	return wrongState
}

func (m *model) cancel(a *modelAttempt) string {
	if !a.cancellable() && !a.in(Cancelled) {
		return wrongState
	}
	a.state = Cancelled
	return ok
}

func (m *model) revoke(id string) {
	m.revoked[id] = true
	for _, a := range m.where(func(a *modelAttempt) bool { return a.under(id) }) {
		m.cancel(a)
	}
}

func (m *model) lapse() {
	for _, a := range m.where(func(a *modelAttempt) bool { return a.in(Pending, Submitted) && !m.now.Before(a.deadline) }) {
		if a.cancellable() {
			a.state = Expired
		} else {
			a.state = Unknown
		}
	}
}
