package budget

import (
	"context"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// reviewLife is how long a person has to decide.
const reviewLife = 24 * time.Hour

// A knownPayee is one that an account has paid, or that a person approved for it.
type knownPayee struct {
	Key
	Paid bool
}

func (a *Attempt) payeeKey() Key { return Key{a.Account, a.PayeeID} }

func (b *book) notePayee(a *Attempt, paid bool) {
	switch known := b.payees.get(a.payeeKey()); {
	case known == nil:
		b.payees.add(a.payeeKey(), &knownPayee{a.payeeKey(), paid})
	case paid && !known.Paid:
		known.Paid = true
		b.payees.touch(known.Key)
	}
}

// HasPaid reports whether a payment of an account to a payee has succeeded.
func (l *Ledger) HasPaid(ctx context.Context, account, payeeID string) (bool, error) {
	key := Key{account, payeeID}
	gather := func(b *book) {
		b.accounts.want(account)
		b.payees.want(key)
	}
	return run(ctx, l, gather, func(b *book) (bool, error) {
		known := b.payees.get(key)
		return known != nil && known.Paid, nil
	})
}

func (b *book) needsReview(a *Attempt) bool {
	return b.settings(a.Account).Limits.ReviewNewPayees && b.payees.get(a.payeeKey()) == nil
}

func (b *book) holdForReview(a *Attempt, mandateExpiresAt time.Time, actor string, data EventData) {
	b.move(a, Review, actor, data)
	a.Reviewed, a.Deadline = true, b.now.Add(reviewLife)
	if !mandateExpiresAt.IsZero() && mandateExpiresAt.Before(a.Deadline) {
		a.Deadline = mandateExpiresAt
	}
}

// Review approves or denies an attempt that waits for a person. Approval also makes its payee known.
func (l *Ledger) Review(ctx context.Context, actor string, key Key, approve bool, note string, processors Processors) (Attempt, error) {
	return l.change(ctx, key, func(b *book, a *Attempt) error {
		if a.State == Review {
			b.lapse(a, processors)
			b.cancelIfRevoked(a, processors)
		}
		switch {
		case a.State == Review && approve:
			b.notePayee(a, false)
			b.issueToken(a, processors, actor, EventData{AP2Version: a.AP2Version, Receipt: b.sign(a, nil), Note: note})
		case a.State == Review:
			b.withdraw(a, Cancelled, actor, note, mandate.Refuse(ReviewDenied, "a person reviewed this payment and denied it"))
		case !a.Reviewed || (approve && !a.gotToken()) || (!approve && a.Ending.Reason != ReviewDenied):
			return conflict(WrongState, "the attempt is %s, and does not wait for a review", a.State)
		}
		return nil
	})
}
