package budget

import "context"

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

// Stopped returns [ErrPaused] or [ErrFrozen] while an account may not pay.
func (l *Ledger) Stopped(ctx context.Context, account string) error {
	_, err := run(ctx, l, func(b *book) { b.accounts.want(account) }, func(b *book) (none, error) {
		return none{}, b.stopped(account)
	})
	return err
}
