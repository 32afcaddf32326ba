package verifier

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
)

const (
	// maxStaleness is how long another replica's change can go unnoticed.
	maxStaleness   = time.Second
	refreshTimeout = 5 * time.Second
)

// A replicated is this replica's copy of some set-up. A column of the service
// table counts the changes to it, and is read at most once in maxStaleness.
type replicated[T any] struct {
	pool   *pgxpool.Pool
	column string
	load   func(ctx context.Context, old T) (T, error)

	refreshing sync.Mutex
	current    atomic.Pointer[replica[T]]
}

type replica[T any] struct {
	value   T
	version int64
	checked time.Time
}

func (r *replica[T]) fresh() bool { return r != nil && time.Since(r.checked) < maxStaleness }

// get fails rather than return a copy that may be too old.
func (r *replicated[T]) get(ctx context.Context) (T, error) {
	if current := r.current.Load(); current.fresh() {
		return current.value, nil
	}
	// The clock starts before the wait, so that callers behind a dead database give up together.
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	old := r.current.Load()
	if old.fresh() {
		return old.value, nil
	}
	next := &replica[T]{checked: time.Now()}
	err := r.pool.QueryRow(ctx, `SELECT `+r.column+` FROM service`).Scan(&next.version)
	switch {
	case err != nil:
	case old == nil:
		next.value, err = r.load(ctx, next.value)
	case old.version == next.version:
		next.value = old.value
	default:
		next.value, err = r.load(ctx, old.value)
	}
	if err == nil {
		r.current.Store(next)
	}
	return next.value, budget.Unavailable(err)
}

// change stores a change, and makes it count at once on this replica.
func (r *replicated[T]) change(ctx context.Context, ledger *budget.Ledger, change budget.SetupChange) error {
	defer r.expire()
	change.Statements = append(change.Statements, budget.Statement{SQL: `UPDATE service SET ` + r.column + ` = ` + r.column + ` + 1`})
	return ledger.ChangeSetup(ctx, change)
}

func (r *replicated[T]) expire() {
	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	if old := r.current.Load(); old != nil {
		r.current.Store(&replica[T]{value: old.value, version: old.version})
	}
}
