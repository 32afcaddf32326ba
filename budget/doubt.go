package budget

import "context"

// Doubt makes a submitted attempt unknown before its deadline, because actor asked for the charge and got no answer.
func (l *Ledger) Doubt(ctx context.Context, actor string, key Key) error {
	_, err := l.changeEach(ctx, []Key{key}, func(b *book, a *Attempt) bool {
		if a.State != Submitted {
			return false
		}
		b.doubt(a, actor, "")
		b.scheduleInquiry(a)
		return true
	})
	return err
}

// doubt makes an attempt that holds money unknown, unless it is already.
func (b *book) doubt(a *Attempt, actor, note string) {
	if a.State != Unknown {
		b.move(a, Unknown, actor, EventData{Note: note})
		a.UnknownSince = b.now
	}
}
