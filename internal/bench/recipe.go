package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// The recipe is the textbook way to reserve: one serializable transaction for each request,
// which locks the budget, looks for a repeat, adds the amount and stores the evidence.
// It does the database work alone, with no HTTP and no signature.

const recipeTables = `
CREATE TABLE budgets (id text PRIMARY KEY, max bigint NOT NULL, settled bigint NOT NULL, reserved bigint NOT NULL);
CREATE TABLE reservations (hash text PRIMARY KEY, budget text NOT NULL, amount bigint NOT NULL, state text NOT NULL, evidence text NOT NULL)`

var poolSizes = []int{1, 2, 4, 8, 16}

// A recipe has a budget for each of a service's shoppers, and stores the chains that they mint.
type recipe struct {
	*service
	url      string
	shoppers []shopper
}

func (s *service) withRecipe(shoppers []shopper, use func(*recipe) error) error {
	return s.inSchema(s.ctx, func(schema *schema) error {
		if _, err := schema.Exec(s.ctx, recipeTables); err != nil {
			return err
		}
		_, err := schema.CopyFrom(s.ctx, pgx.Identifier{"budgets"}, []string{"id", "max", "settled", "reserved"},
			pgx.CopyFromSlice(len(shoppers), func(i int) ([]any, error) { return []any{shoppers[i].account, ample.Minor, 0, 0}, nil }))
		if err != nil {
			return err
		}
		return use(&recipe{service: s, url: schema.url, shoppers: shoppers})
	})
}

// atItsBest tries each pool size, and returns the measurement of the fastest.
func (r *recipe) atItsBest() (func() (float64, error), error) {
	best, bestRate := 0, 0.0
	for _, size := range poolSizes {
		t, err := r.reserve(size, max(r.Requests/5, 1))
		if err != nil {
			return nil, err
		}
		if t.rate() > bestRate {
			best, bestRate = size, t.rate()
		}
	}
	r.report("recipe: best pool size", float64(best), "connections")
	return func() (float64, error) {
		t, err := r.reserve(best, r.Requests)
		return t.rate(), err
	}, nil
}

// reserve has a worker for each connection, so that none waits for the pool.
func (r *recipe) reserve(connections, n int) (timing, error) {
	orders, err := r.mint(r.shoppers, n)
	if err != nil {
		return timing{}, err
	}
	pool, err := pgxpool.New(r.ctx, fmt.Sprintf("%s&pool_max_conns=%d&pool_min_conns=%[2]d", r.url, connections))
	if err != nil {
		return timing{}, err
	}
	defer pool.Close()
	if err := connectAll(r.ctx, pool, connections); err != nil {
		return timing{}, err
	}
	return drive(r.ctx, pace{workers: connections}, n, func(_, i int) error {
		for {
			err := pgx.BeginTxFunc(r.ctx, pool, pgx.TxOptions{IsoLevel: pgx.Serializable}, func(tx pgx.Tx) error { return reserve(r.ctx, tx, &orders[i]) })
			if pgErr, ok := errors.AsType[*pgconn.PgError](err); !ok || pgErr.Code != pgerrcode.SerializationFailure {
				return err
			}
		}
	})
}

// connectAll keeps connecting out of the timing, as it is for the service's clients.
func connectAll(ctx context.Context, pool *pgxpool.Pool, connections int) error {
	for range connections {
		conn, err := pool.Acquire(ctx)
		if err != nil {
			return err
		}
		defer conn.Release()
	}
	return nil
}

func reserve(ctx context.Context, tx pgx.Tx, o *order) error {
	var left int64
	var repeated bool
	hash, amount := o.payment.TransactionID, o.payment.Amount.Minor
	if err := tx.QueryRow(ctx, `SELECT max - settled - reserved FROM budgets WHERE id = $1 FOR UPDATE`, o.account).Scan(&left); err != nil {
		return err
	}
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM reservations WHERE hash = $1)`, hash).Scan(&repeated); err != nil {
		return err
	}
	if repeated || amount > left {
		return errors.New("the recipe refused a payment")
	}
	if _, err := tx.Exec(ctx, `UPDATE budgets SET reserved = reserved + $2 WHERE id = $1`, o.account, amount); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `INSERT INTO reservations VALUES ($1, $2, $3, 'held', $4)`, hash, o.account, amount, o.chain)
	return err
}
