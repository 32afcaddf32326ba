// Package turns is what quotes and Stripe charges share: each is a row that replicas take turns
// at, with a rest in between. What makes a turn safe to repeat is its table's own business.
package turns

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
)

// A Store plans each statement afresh.
type Store struct{ Pool *pgxpool.Pool }

// Exec reports whether the statement changed a row.
func (s Store) Exec(ctx context.Context, sql string, args ...any) (changed bool, err error) {
	tag, err := s.Pool.Exec(ctx, sql, budget.Afresh(args...)...)
	return tag.RowsAffected() > 0, budget.Unavailable(err)
}

// QueryRow runs a query for one row.
func (s Store) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return s.Pool.QueryRow(ctx, sql, budget.Afresh(args...)...)
}

// Rows reads each row into a struct, by position.
func Rows[T any](ctx context.Context, s Store, sql string, args ...any) ([]T, error) {
	rows, _ := s.Pool.Query(ctx, sql, budget.Afresh(args...)...) // CollectRows reports the error
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[T])
	return all, budget.Unavailable(err)
}

// A BackOff doubles the rest after each turn, from First to Longest.
type BackOff struct{ First, Longest time.Duration }

// After counts turns from 1. It adds up to half, so that rows which failed together do not return together.
func (b BackOff) After(turn int) time.Duration {
	rest := min(b.First<<min(turn-1, 16), b.Longest)
	return rest + rand.N(rest/2)
}
