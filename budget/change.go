package budget

import "context"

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

// changeAll runs a rule on every attempt that a filter selects, a batch at a time.
func (l *Ledger) changeAll(ctx context.Context, filter AttemptFilter, rule func(*book, *Attempt) bool) error {
	for page := (Page{Limit: maxBatch}); ; {
		attempts, next, err := l.Attempts(ctx, filter, page)
		if err != nil {
			return err
		}
		keys := column(attempts, func(a *Attempt) Key { return a.Key })
		_, err = l.changeEach(ctx, keys, rule)
		if err != nil || next == "" {
			return err
		}
		page.Cursor = next
	}
}
