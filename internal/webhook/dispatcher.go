// Package webhook delivers what the ledger has put in its outbox, at least once,
// signed as Standard Webhooks says. Any number of replicas may do so at once.
package webhook

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A Dispatcher keeps one courier at work for each endpoint that has messages
// due, so that a slow receiver holds up only its own.
type Dispatcher struct {
	pool *pgxpool.Pool
	now  func() time.Time
	log  *slog.Logger

	// database is held for each statement: deliveries take at most one connection from payments.
	database sync.Mutex
	busy     sync.Map // the queues that have a courier
	couriers sync.WaitGroup
}

// NewDispatcher returns a dispatcher, which does nothing until [Dispatcher.Dispatch].
func NewDispatcher(pool *pgxpool.Pool, now func() time.Time, log *slog.Logger) *Dispatcher {
	return &Dispatcher{pool: pool, now: now, log: log}
}

// Dispatch starts a courier for each endpoint that has none. They stop when nothing is due, or ctx ends.
func (d *Dispatcher) Dispatch(ctx context.Context) error {
	queues, err := query(ctx, d, pgx.RowTo[string], selectQueues)
	for _, queue := range queues {
		if _, busy := d.busy.LoadOrStore(queue, true); busy {
			continue
		}
		d.couriers.Go(func() {
			defer d.busy.Delete(queue)
			if err := d.drain(ctx, queue); err != nil && !errors.Is(err, context.Canceled) {
				d.log.Warn("cannot deliver webhooks", "error", err)
			}
		})
	}
	return err
}

// Wait returns once every courier has stopped. It must not run beside [Dispatcher.Dispatch].
func (d *Dispatcher) Wait() { d.couriers.Wait() }

// drain reads the endpoint afresh for each batch, since an admin may change or delete it.
func (d *Dispatcher) drain(ctx context.Context, queue string) error {
	for ctx.Err() == nil {
		endpoints, err := query(ctx, d, pgx.RowToStructByPos[endpoint], selectEndpoint, queue)
		if err != nil || len(endpoints) == 0 {
			return err
		}
		b, err := d.lease(ctx, endpoints[0])
		if err != nil || len(b.messages) == 0 {
			return err
		}
		b.deliver(ctx, d.now)
		d.logFailures(b)
		if err := d.settle(ctx, b); err != nil || len(b.messages) < batchSize {
			return err
		}
	}
	return nil
}

// logFailures writes one line for a batch, however many of its messages failed.
func (d *Dispatcher) logFailures(b *batch) {
	var failed, givenUp int
	var cause string
	for _, m := range b.messages {
		if m.failure != "" {
			failed, cause = failed+1, m.failure
		}
		if m.failure != "" && m.dueAt.IsZero() {
			givenUp++
		}
	}
	if failed > 0 {
		d.log.Warn("webhooks were not accepted", "webhook", b.endpoint.ID, "messages", failed, "given_up", givenUp, "error", cause)
	}
}
