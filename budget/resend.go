package budget

import (
	"context"
	"slices"

	"github.com/mandated-ap2/mandated/mandate"
)

func (r *reservation) gatherResend(b *book, first *Attempt) {
	if first.gotToken() {
		b.events.want(eventKey{first.Account, first.AcceptedSeq})
	}
	if first.References != r.draft.References {
		for _, form := range forms(r.draft.References) {
			b.wantNamed(form)
		}
	}
}

// resend repeats the first answer, whatever has happened to the mandate since.
func (r *reservation) resend(b *book, first *Attempt) (Decision, error) {
	switch {
	case first.Client != r.Client:
		return Decision{}, conflict(OtherClient, "another client has presented this closed mandate")
	case first.Account != r.Account:
		return Decision{}, conflict(OtherAccount, "this closed mandate was presented for another account than %q", r.Account)
	case r.DryRun && first.State == Refused:
		return Decision{Attempt: *first, Resent: true}, nil
	case r.DryRun:
		return Decision{Attempt: *first, Resent: true, Mandates: snapshot(b.mandatesOf(first))}, nil
	case first.References != r.draft.References:
		r.respell(b, first)
	}
	decision := b.answer(first)
	decision.Resent = true
	return decision, nil
}

// respell lets a receipt name the attempt by this spelling too, and keeps the bytes that prove it.
func (r *reservation) respell(b *book, a *Attempt) {
	unheard := slices.DeleteFunc(forms(r.draft.References), func(form string) bool { return slices.Contains(b.named(form), a) })
	for _, form := range unheard {
		b.addRoute(form, a.Key)
	}
	if len(unheard) > 0 {
		b.recordFor(a, "reference.added", r.actor(), r.evidence())
	}
}

// MayRefuse says whether an error may be signed for a chain that did not verify.
// It may not if the chain could be a damaged resend of an attempt that holds or has
// settled money, since the receipt would tell the agent to pay again. It stores nothing.
func (l *Ledger) MayRefuse(ctx context.Context, account string, chain mandate.Identity) error {
	names := append(forms(chain.References), chain.IDs...)
	gather := func(b *book) {
		b.accounts.want(account)
		for _, name := range names {
			b.wantNamed(name)
		}
		for _, id := range chain.IDs {
			b.attempts.want(Key{account, id})
		}
	}
	_, err := run(ctx, l, gather, func(b *book) (none, error) {
		// No unique key stops this answer if a route is late, as on Citus it can be. So ask the account too.
		originals := column(chain.IDs, func(id string) *Attempt { return b.attempts.get(Key{account, id}) })
		for _, name := range names {
			originals = append(originals, b.named(name)...)
		}
		if slices.ContainsFunc(originals, func(a *Attempt) bool { return a != nil && a.State.Live() }) {
			return none{}, conflict(AttemptLive, "this closed mandate has been accepted, so do not pay again, but this copy does not verify")
		}
		return none{}, b.stopped(account)
	})
	return err
}
