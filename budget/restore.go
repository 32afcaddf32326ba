package budget

import "context"

// PauseRestored pauses a ledger that was restored from a backup. Its event is recorded even if the backup was paused.
func (l *Ledger) PauseRestored(ctx context.Context, actor, note string) error {
	return l.onAccount(ctx, serviceAccount, func(b *book) error {
		b.setPaused(actor, true, note)
		return nil
	})
}

// DoubtRestored makes unknown each attempt that holds money. Any of them may have been approved,
// charged or released since the backup, so none may be charged again or released by time.
func (l *Ledger) DoubtRestored(ctx context.Context, actor, note string) error {
	doubt := func(b *book, a *Attempt) bool {
		if !a.State.Holds() { // it has ended since it was listed
			return false
		}
		b.doubt(a, actor, note)
		a.Restored, a.Deadline = true, b.now
		b.attempts.touch(a.Key)
		return true
	}
	for _, state := range []State{Review, Pending, Submitted, Unknown} { // as attempts move, so that none slips past
		if err := l.changeAll(ctx, AttemptFilter{State: state}, doubt); err != nil {
			return err
		}
	}
	return nil
}
