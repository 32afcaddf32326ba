package budget

import (
	"context"

	"github.com/mandated-ap2/mandated/mandate"
)

// Revoke refuses all new use of an open mandate and of whatever was delegated from
// it, and cancels what can be cancelled. The mandate need not have been seen.
//
// The revocation is stored first. A crash before the cancellations leaves tokens
// that their redemption or their deadline releases.
func (l *Ledger) Revoke(ctx context.Context, actor, id, note string, processors Processors) (Mandate, error) {
	gather := func(b *book) {
		key := Key{serviceAccount, id}
		if owner := b.owners.want(id); owner != nil {
			key = *owner
		}
		b.mandates.want(key)
		b.accounts.want(key.Account)
	}
	m, err := run(ctx, l, gather, func(b *book) (Mandate, error) { return b.revoke(actor, id, note), nil })
	if err != nil {
		return Mandate{}, err
	}
	cancel := func(b *book, a *Attempt) bool { return b.cancelIfRevoked(a, processors) }
	for _, state := range []State{Review, Pending} {
		if err := l.changeAll(ctx, AttemptFilter{Account: m.Account, MandateID: id, State: state}, cancel); err != nil {
			return Mandate{}, err
		}
	}
	return l.Mandate(ctx, id)
}

func (b *book) revoke(actor, id, note string) Mandate {
	if b.owners.get(id) == nil {
		unseen := &Mandate{Key: Key{serviceAccount, id}, RootID: id}
		b.mandates.add(unseen.Key, unseen)
		b.owners.add(id, &unseen.Key)
	}
	m := routedTo(b.mandates.get(*b.owners.get(id)))
	if !m.Revoked {
		m.Revoked = true
		b.mandates.touch(m.Key)
		b.record(Event{
			Account: m.Account, Type: "mandate.revoked", Actor: actor,
			MandateIDs: including([]string{m.RootID}, id), Data: EventData{Subject: id, Note: note},
		})
	}
	return *m
}

func (b *book) cancelIfRevoked(a *Attempt, processors Processors) bool {
	for _, m := range b.mandatesOf(a) {
		if m.Revoked && b.uncharged(a, processors) {
			b.withdraw(a, Cancelled, "revocation", "", revoked(m.ID))
			return true
		}
	}
	return false
}

func revoked(id string) *mandate.Refusal {
	return mandate.Refuse(mandate.MandateRevoked, "mandate %s has been revoked", id)
}
