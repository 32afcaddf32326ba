package budget

import (
	"context"
	"slices"
)

// Standing is how a purchase stands.
type Standing string

// The standings of a purchase.
const (
	InFlight Standing = "pending"
	Paid     Standing = "paid"
	NotPaid  Standing = "not_paid"
)

// A Purchase is one checkout of one account, over all attempts to pay it.
type Purchase struct {
	Standing Standing
}

// Purchase returns how a purchase stands.
func (l *Ledger) Purchase(ctx context.Context, account, transactionID string) (Purchase, error) {
	live, err := all(ctx, l, scanAttempt, selectAttempts+` WHERE account = $1 AND transaction_id = $2 AND `+isLive, account, transactionID)
	return Purchase{Standing: standing(live)}, err
}

func standing(live []*Attempt) Standing {
	switch {
	case slices.ContainsFunc(live, func(a *Attempt) bool { return a.State == Succeeded }):
		return Paid
	case len(live) > 0:
		return InFlight
	}
	return NotPaid
}
