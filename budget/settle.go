package budget

import (
	"context"
	"slices"
	"strings"

	"github.com/mandated-ap2/mandated/mandate"
)

// An Outcome is how a charge ended, by a receipt or by a person's word.
type Outcome struct {
	Success   bool
	PaymentID string
	Ending
}

func (o *Outcome) state() State {
	if o.Success {
		return Succeeded
	}
	return Failed
}

// A Report is a Payment Receipt whose signature has verified. Its bytes are in Ending.Receipt.
type Report struct {
	Reference string
	Outcome
	// Signers is each processor party that has the key which signed it.
	Signers    []mandate.Reliance
	Processors Processors
}

// Effect is what a receipt did.
type Effect string

// The effects of a receipt.
const (
	Applied     Effect = "applied"   // it was the first word on the matter
	Duplicate   Effect = "duplicate" // it repeats what we knew
	Conflicting Effect = "conflict"  // it contradicts what we knew, and raised an exception
)

// A Settlement is a receipt's effect, and the attempt after it.
type Settlement struct {
	Effect  Effect
	Attempt Attempt
}

// Settle applies a processor's receipt. One that matches no attempt, or comes
// from the wrong processor, is refused and kept as an exception.
func (l *Ledger) Settle(ctx context.Context, r Report) (Settlement, error) {
	return run(ctx, l, r.gather, r.decide)
}

func (r *Report) gather(b *book) {
	for _, a := range b.wantNamed(r.Reference) {
		b.wantToMove(a.Key)
		b.payees.want(a.payeeKey())
	}
}

func (r *Report) decide(b *book) (Settlement, error) {
	matches := slices.DeleteFunc(b.named(r.Reference), func(a *Attempt) bool {
		return !a.chargeable() || strings.HasPrefix(r.Reference, orderPrefix)
	})
	switch {
	case len(matches) == 0:
		return Settlement{}, r.reject(b, nil, mandate.Refuse(mandate.ReferenceUnknown, "no attempt that got a token has the reference %q", r.Reference))
	case len(matches) > 1:
		return Settlement{}, r.reject(b, nil, mandate.Refuse(mandate.ReferenceAmbiguous, "the reference %q fits %d attempts: use its sd_hash form", r.Reference, len(matches)))
	}
	a := matches[0]
	i := slices.IndexFunc(r.Signers, func(signer mandate.Reliance) bool { return r.speaksFor(signer.Party, a) })
	if i < 0 {
		return Settlement{}, r.reject(b, a, mandate.Refuse(mandate.WrongProcessor, "processor %q does not handle this payment", r.Signers[0].Party))
	}
	effect := r.apply(b, a, r.Signers[i])
	return Settlement{Effect: effect, Attempt: *a}, nil
}

func (r *Report) speaksFor(processor string, a *Attempt) bool {
	if a.Redeemed() {
		return processor == a.Processor
	}
	return r.Processors.Lists(processor, a.PayeeID)
}

func (r *Report) apply(b *book, a *Attempt, signer mandate.Reliance) Effect {
	switch {
	case a.State.Holds():
		r.conclude(b, a, signer)
		return Applied
	case a.State != Succeeded && !r.Success,
		a.State == Succeeded && r.Success && a.PaymentID == r.PaymentID && (a.Processor == "" || a.Processor == signer.Party):
		return Duplicate
	case a.State != Succeeded:
		r.concludeLate(b, a, signer)
	case r.Success:
		b.raise(r.finding(b, a, signer, DoubleCharge, r.PaymentID), "payment %q was reported after payment %q had settled this attempt", r.PaymentID, a.PaymentID)
	default:
		b.raise(r.finding(b, a, signer, ConflictingReceipt, ""), "the error %q was reported after payment %q had settled this attempt", r.Error, a.PaymentID)
	}
	return Conflicting
}

func (r *Report) conclude(b *book, a *Attempt, signer mandate.Reliance) {
	a.Processor = signer.Party
	b.conclude(a, r.Outcome, "processor:"+signer.Party, b.receiptEvidence(r.Receipt, signer))
}

// concludeLate counts money that has gone although its hold was released, and
// stops the purchase's newer attempt if it still can.
func (r *Report) concludeLate(b *book, a *Attempt, signer mandate.Reliance) {
	was := a.State
	a.Late = true
	r.conclude(b, a, signer)
	b.raise(r.finding(b, a, signer, LateSuccess, ""), "payment %q of %s went through after the attempt was %s", r.PaymentID, a.Amount, was)
	for _, rival := range b.rivals(a) {
		if b.uncharged(rival, r.Processors) {
			b.withdraw(rival, Cancelled, "processor:"+signer.Party, "", mandate.Refuse(mandate.PurchasePaid, "an earlier attempt has paid this purchase after all"))
		} else {
			rival.Overtaken = true
			b.attempts.touch(rival.Key)
			b.raise(r.finding(b, a, signer, DoubleCharge, rival.ID), "the purchase is paid, and its attempt %s is %s too", rival.ID, rival.State)
		}
	}
}

func (b *book) conclude(a *Attempt, outcome Outcome, actor string, data EventData) {
	a.PaymentID, a.Ending = outcome.PaymentID, outcome.Ending
	data.PaymentID = outcome.PaymentID
	b.move(a, outcome.state(), actor, data)
}

func (b *book) receiptEvidence(receipt string, signer mandate.Reliance) EventData {
	return EventData{AP2Version: mandate.Version, Receipt: receipt, Relied: []mandate.Reliance{signer}, VerifiedAt: b.now}
}

func (r *Report) finding(b *book, a *Attempt, signer mandate.Reliance, kind Kind, about string) finding {
	return finding{kind: kind, about: about, attempt: a, reference: r.Reference, actor: "processor:" + signer.Party, evidence: b.receiptEvidence(r.Receipt, signer)}
}

// reject keeps a signed receipt that moves nothing: it is a bug, an attack or money that we know nothing of.
func (r *Report) reject(b *book, a *Attempt, why *mandate.Refusal) error {
	signer := r.Signers[0]
	about := digest(signer.Party, string(r.state()), r.PaymentID)
	b.raise(r.finding(b, a, signer, Kind(why.Reason), about), "%s", why.Detail)
	return why
}
