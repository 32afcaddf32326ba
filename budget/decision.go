package budget

import (
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A Decision is the answer to a presentation. If Attempt.State is [Refused],
// Attempt.Ending says why. A new dry run's attempt is not stored, and has no other state.
type Decision struct {
	Attempt    Attempt
	Resent     bool
	Acceptance string    // our receipt, if the attempt got a token
	Token      string    // while it can be redeemed
	Mandates   []Mandate // for a dry run
}

func (b *book) answer(a *Attempt) Decision {
	decision := Decision{Attempt: *a}
	if a.gotToken() {
		decision.Acceptance = b.events.get(eventKey{a.Account, a.AcceptedSeq}).Data.Receipt
	}
	if a.redeemable(b.now) {
		decision.Token = a.token()
	}
	return decision
}

func rehearsal(a *Attempt, mandates []*Mandate, refusal *mandate.Refusal, retryAt time.Time) Decision {
	if refusal != nil {
		a.State = Refused
		a.Ending = Ending{Reason: refusal.Reason, Error: refusal.Reason.AP2Error(), ErrorDescription: refusal.Detail, RetryAt: retryAt}
	}
	return Decision{Attempt: *a, Mandates: snapshot(mandates)}
}

func snapshot(mandates []*Mandate) []Mandate {
	copies := make([]Mandate, len(mandates))
	for i, m := range mandates {
		copies[i] = *m
	}
	return copies
}
