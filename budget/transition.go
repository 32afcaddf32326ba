package budget

import (
	"errors"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

const (
	// datedTokenLife is how long a token for a future execution date lives from that date.
	datedTokenLife = 24 * time.Hour
	// redeemAgainFor stays inside the 24 hours for which providers remember an idempotency key.
	redeemAgainFor = 23 * time.Hour
)

// move is the only place where an attempt changes state. It moves the money
// to match, and records the event, whose number it returns.
func (b *book) move(a *Attempt, to State, actor string, data EventData) int64 {
	mandates := b.mandatesOf(a)
	if count := counting(a.State, to); count != nil {
		for _, m := range mandates {
			count(m, a)
			b.mandates.touch(m.Key)
		}
	}
	b.account(a.Account).follow(a, to)
	if to == Succeeded {
		b.notePayee(a, true)
	}
	if !to.Holds() {
		a.Credential = ""
	}
	b.totals.count(a, -1)
	a.State, a.Deadline = to, time.Time{}
	b.totals.count(a, +1)
	b.attempts.touch(a.Key)
	data.Amount, data.Counters = a.Amount, countersOf(mandates)
	seq := b.recordFor(a, "attempt."+string(to), actor, data)
	if !to.Holds() {
		b.reviewPurchase(a, actor)
	}
	if a.Overdue != "" {
		b.closeException(b.exceptions.get(Key{a.Account, a.Overdue}), actor, "the attempt has "+string(to))
	}
	return seq
}

// follow keeps an account's counts in step with an attempt's change of state.
func (account *Account) follow(a *Attempt, to State) {
	if a.State == Unknown {
		account.Unknown--
	}
	if to == Unknown {
		account.Unknown++
	}
	account.Usage.Spent.follow(moneyOf, a, to)
	account.Usage.Held.follow(holdsOf, a, to)
}

// counting says what a change of state does to a mandate's counters, if anything.
func counting(from, to State) func(*Mandate, *Attempt) {
	switch {
	case from.Holds() && to == Succeeded:
		return (*Mandate).settle
	case from.Holds() && !to.Holds():
		return (*Mandate).release
	case to == Succeeded:
		return (*Mandate).settleLate
	case !from.Holds() && to.Holds():
		return (*Mandate).hold
	}
	return nil
}

// issueToken makes an attempt pending. The data carries our signed acceptance.
func (b *book) issueToken(a *Attempt, processors Processors, actor string, data EventData) {
	a.TokenExpiresAt = b.now.Add(b.TokenTTL)
	if a.NotBefore.After(b.now) {
		a.TokenExpiresAt = a.NotBefore.Add(datedTokenLife)
	}
	a.Guarded = b.guarded(a, processors)
	a.AcceptedSeq = b.move(a, Pending, actor, data)
	a.Deadline = a.TokenExpiresAt
}

// guarded reports whether, as things are set up, a charge has to go through redemption.
// An instrument that has been removed cannot be redeemed at all.
func (b *book) guarded(a *Attempt, processors Processors) bool {
	instrument := b.settings(a.Account).instrument(a.Instrument.ID, a.Instrument.Type)
	return (instrument == nil || len(instrument.Credentials) > 0) && processors.AllRedeem(a.PayeeID)
}

// uncharged reports whether nobody can have charged for an attempt that holds money.
// The set-up must have ruled it out both when the token was issued and now.
func (b *book) uncharged(a *Attempt, processors Processors) bool {
	return a.State == Review || (a.State == Pending && a.Guarded && b.guarded(a, processors))
}

// withdraw releases the hold of an uncharged attempt, and signs that it did.
func (b *book) withdraw(a *Attempt, to State, actor, note string, why *mandate.Refusal) {
	a.Ending = b.ending(a, why)
	b.move(a, to, actor, EventData{AP2Version: a.AP2Version, Receipt: a.Ending.Receipt, Reason: why.Reason, Note: note})
}

func (b *book) ending(a *Attempt, why *mandate.Refusal) Ending {
	return Ending{Reason: why.Reason, Error: why.Reason.AP2Error(), ErrorDescription: why.Detail, Receipt: b.sign(a, why)}
}

func (b *book) sign(a *Attempt, refusal *mandate.Refusal) string {
	receipt, err := b.Sign(a.ID, a.References, refusal, b.now)
	if err != nil {
		abortOn(errors.Join(defect{errors.New("cannot sign")}, err)) // it fails alone, and its caller can tell why
	}
	return receipt
}
