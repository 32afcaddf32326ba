package budget

import (
	"context"

	"github.com/mandated-ap2/mandated/mandate"
)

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
