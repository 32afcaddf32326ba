package budget

import (
	"context"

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

// changeEach runs a rule on attempts that exist, in one transaction, and returns those that it says it changed.
func (l *Ledger) changeEach(ctx context.Context, keys []Key, rule func(*book, *Attempt) bool) ([]Attempt, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	gather := func(b *book) {
		for _, key := range keys {
			b.wantToMove(key)
		}
	}
	return run(ctx, l, gather, func(b *book) (changed []Attempt, _ error) {
		for _, key := range keys {
			if a := b.attempts.get(key); rule(b, a) {
				changed = append(changed, *a)
			}
		}
		return changed, nil
	})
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
