package budget

import "context"

// Doubt makes a submitted attempt unknown before its deadline, because its processor sent the charge and got no answer.
func (l *Ledger) Doubt(ctx context.Context, key Key) error {
	_, err := l.changeEach(ctx, []Key{key}, func(b *book, a *Attempt) bool {
		if a.State != Submitted {
			return false
		}
		b.move(a, Unknown, "processor:"+a.Processor, EventData{})
		a.UnknownSince = b.now
		b.scheduleInquiry(a)
		return true
	})
	return err
}
