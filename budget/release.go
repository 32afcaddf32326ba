package budget

import (
	"context"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// change runs a rule on one attempt, and returns the attempt after it.
func (l *Ledger) change(ctx context.Context, key Key, rule func(*book, *Attempt) error) (Attempt, error) {
	return run(ctx, l, func(b *book) { b.wantToMove(key) }, func(b *book) (Attempt, error) {
		a := b.attempts.get(key)
		if a == nil {
			return Attempt{}, ErrNotFound
		}
		err := rule(b, a)
		return *a, err
	})
}

// changeEach runs a rule on attempts that exist, in one transaction.
func (l *Ledger) changeEach(ctx context.Context, keys []Key, rule func(*book, *Attempt)) error {
	if len(keys) == 0 {
		return nil
	}
	gather := func(b *book) {
		for _, key := range keys {
			b.wantToMove(key)
		}
	}
	_, err := run(ctx, l, gather, func(b *book) (none, error) {
		for _, key := range keys {
			rule(b, b.attempts.get(key))
		}
		return none{}, nil
	})
	return err
}

// Cancel releases an attempt's hold, if nobody can have charged.
func (l *Ledger) Cancel(ctx context.Context, actor string, key Key, note string, processors Processors) (Attempt, error) {
	return l.change(ctx, key, func(b *book, a *Attempt) error {
		switch {
		case a.State == Cancelled:
			return nil
		case b.uncharged(a, processors):
			b.withdraw(a, Cancelled, actor, note, mandate.Refuse(AttemptCancelled, "the attempt was cancelled before anyone could charge"))
			return nil
		case a.State == Pending:
			return conflict(WrongState, "the attempt cannot be cancelled, since this payment can be charged without redeeming its token")
		}
		return conflict(WrongState, "the attempt is %s and cannot be cancelled", a.State)
	})
}

// Resolve ends a submitted or unknown attempt on the word of a processor or an admin.
func (l *Ledger) Resolve(ctx context.Context, actor string, key Key, outcome Outcome, note string) (Attempt, error) {
	return l.change(ctx, key, func(b *book, a *Attempt) error {
		switch {
		case a.State == Submitted || a.State == Unknown:
			b.conclude(a, outcome, actor, EventData{Note: note})
		case a.State != outcome.state():
			return conflict(WrongState, "the attempt is %s, and only a submitted or unknown one can be resolved", a.State)
		case outcome.Success && a.PaymentID != outcome.PaymentID:
			return conflict(WrongState, "the attempt has succeeded as payment %q, not %q", a.PaymentID, outcome.PaymentID)
		}
		return nil
	})
}

// Lapse applies every deadline that has passed. Any number of replicas may call it at once.
func (l *Ledger) Lapse(ctx context.Context, processors Processors) error {
	for {
		keys, err := l.overdue(ctx, l.now())
		if err != nil {
			return err
		}
		err = l.changeEach(ctx, keys, func(b *book, a *Attempt) { b.lapse(a, processors) })
		if err != nil || len(keys) < maxBatch {
			return err
		}
	}
}

// lapse never frees money that may have moved.
func (b *book) lapse(a *Attempt, processors Processors) {
	switch {
	case a.Deadline.IsZero() || b.now.Before(a.Deadline): // someone came first
	case b.uncharged(a, processors):
		b.withdraw(a, Expired, clockActor, "", mandate.Refuse(TokenExpired, "the attempt was still %s at %s, and nobody has charged",
			a.State, a.Deadline.Format(time.RFC3339)))
	default:
		b.move(a, Unknown, clockActor, EventData{})
	}
}
