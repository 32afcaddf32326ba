package budget

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/mandate"
)

// Config is what a ledger needs besides its database. Every field is required.
type Config struct {
	Now            func() time.Time
	TokenTTL       time.Duration // the life of an unredeemed token
	ReceiptTimeout time.Duration // from submitted to unknown
	MaxUnknownAge  time.Duration // from unknown to an exception
	// Sign makes our receipt: an acceptance if refusal is nil. It may be called for
	// a decision that is never stored, so it must not publish anything.
	Sign func(attemptID string, references mandate.References, refusal *mandate.Refusal, at time.Time) (string, error)
	Log  *slog.Logger
}

// Processors says who may charge for a payee. A *[mandate.Trust] is one.
type Processors interface {
	Lists(party, payeeID string) bool
	AllRedeem(payeeID string) bool
}

// A Ledger is safe for concurrent use, also by several processes on one database.
type Ledger struct {
	config Config
	pool   *pgxpool.Pool
	queue  chan *job
	stop   context.CancelFunc
	closed chan none

	sharded atomic.Bool // once a batch has found it so

	batches, operations, retries atomic.Int64
}

// Open starts the ledger's writer on a migrated database.
func Open(pool *pgxpool.Pool, config Config) *Ledger {
	ctx, stop := context.WithCancel(context.Background())
	l := &Ledger{config: config, pool: pool, queue: make(chan *job, maxQueued), stop: stop, closed: make(chan none)}
	go l.write(ctx)
	return l
}

// Close finishes the transaction under way. What is still queued gets [ErrUnavailable].
func (l *Ledger) Close() {
	l.stop()
	<-l.closed
}

// Stats counts this process's work since it opened the ledger.
type Stats struct {
	Batches    int64 // committed
	Operations int64 // in those batches
	Retries    int64 // transactions that were run again
	Queued     int   // operations waiting now
}

// Stats returns the writer's counts.
func (l *Ledger) Stats() Stats {
	return Stats{Batches: l.batches.Load(), Operations: l.operations.Load(), Retries: l.retries.Load(), Queued: len(l.queue)}
}

// now is the time as PostgreSQL will store it.
func (l *Ledger) now() time.Time { return l.config.Now().UTC().Truncate(time.Microsecond) }
