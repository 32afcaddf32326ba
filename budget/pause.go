package budget

import "context"

// SetPaused stops or resumes new presentations and first redemptions, at once and on every replica.
func (l *Ledger) SetPaused(ctx context.Context, actor string, paused bool, note string) error {
	return l.onAccount(ctx, serviceAccount, func(b *book) error {
		if b.paused != paused {
			b.setPaused(actor, paused, note)
		}
		return nil
	})
}

func (b *book) setPaused(actor string, paused bool, note string) {
	b.paused = paused
	b.statements = append(b.statements, Statement{`UPDATE service SET paused = $1`, []any{paused}})
	b.record(Event{Type: map[bool]string{true: "service.paused", false: "service.resumed"}[paused], Actor: actor, Data: EventData{Note: note}})
}

// Paused reports whether payments are paused.
func (l *Ledger) Paused(ctx context.Context) (bool, error) {
	var paused bool
	err := l.pool.QueryRow(ctx, `SELECT paused FROM service`).Scan(&paused)
	return paused, Unavailable(err)
}

// Stopped returns [ErrPaused] or [ErrFrozen] while an account may not pay.
func (l *Ledger) Stopped(ctx context.Context, account string) error {
	return l.onAccount(ctx, account, func(b *book) error { return b.stopped(account) })
}

// stopped says whether the service is paused or the account frozen.
func (b *book) stopped(account string) error {
	if b.paused {
		return ErrPaused
	}
	if settings := b.settings(account); settings != nil && settings.Limits.Frozen {
		return ErrFrozen
	}
	return nil
}
