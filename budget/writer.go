package budget

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	maxBatch  = 256
	maxQueued = 4096
	maxTries  = 5
	// batchTimeout bounds one batch, with its retries, on a database that has stopped answering.
	batchTimeout = 15 * time.Second
)

// A job is an operation on its way through the writer.
type job struct {
	caller context.Context
	gather func(*book)
	decide func(*book)
	done   chan error
	taken  atomic.Bool // by the writer, or back by its caller
}

// withdraw frees what a queued job refers to. Callers bound the evidence that they have
// in the queue, and so a batch's bytes, only if a job whose caller has left holds none.
func (j *job) withdraw() {
	if !j.taken.Swap(true) {
		j.gather, j.decide = nil, nil
	}
}

// run queues an operation, and returns what it decided once that is durable.
//
// An error from decide is an answer like any other, and what decide changed is
// stored with it. Both functions may run again on a fresh book, even after their
// changes were stored, so an operation must be idempotent. Gather may only call want methods.
func run[T any](ctx context.Context, l *Ledger, gather func(*book), decide func(*book) (T, error)) (T, error) {
	var result, zero T
	var verdict error
	j := &job{caller: ctx, gather: gather, decide: func(b *book) { result, verdict = decide(b) }, done: make(chan error, 1)}
	select {
	case l.queue <- j:
	default:
		return zero, ErrOverloaded
	}
	select {
	case err := <-j.done:
		if err != nil {
			return zero, err
		}
		return result, verdict
	case <-ctx.Done():
		j.withdraw()
		return zero, fmt.Errorf("%w: %w", ErrUnavailable, ctx.Err())
	case <-l.closed:
		return zero, fmt.Errorf("%w: the ledger is closed", ErrUnavailable)
	}
}

// write commits whatever is queued, and never waits to fill a batch.
func (l *Ledger) write(ctx context.Context) {
	defer close(l.closed)
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-l.queue:
			batch := []*job{first}
			for len(batch) < maxBatch && len(l.queue) > 0 {
				batch = append(batch, <-l.queue)
			}
			l.commitParts(slices.DeleteFunc(batch, func(j *job) bool { return j.caller.Err() != nil || j.taken.Swap(true) }))
		}
	}
}

// commitParts gives each Citus worker's part of a batch a transaction of its own. Elsewhere there is one part.
func (l *Ledger) commitParts(batch []*job) {
	if len(batch) == 0 {
		return
	}
	parts := l.split(batch)
	var others sync.WaitGroup
	for _, p := range parts[1:] {
		others.Go(func() { l.commit(p) })
	}
	l.commit(parts[0])
	others.Wait()
}

// commit answers every job. It halves a batch that fails for a reason of its own
// making, until the job at fault fails alone.
func (l *Ledger) commit(p part) {
	err := l.transactWithRetries(p)
	if n := len(p.jobs); err != nil && !errors.Is(err, ErrUnavailable) && n > 1 {
		l.commit(whole(p.jobs[:n/2]))
		l.commit(whole(p.jobs[n/2:]))
		return
	}
	for _, j := range p.jobs {
		j.done <- err
	}
}

// transactWithRetries also settles a COMMIT whose answer was lost: the second run finds what the first stored.
func (l *Ledger) transactWithRetries(p part) error {
	// No caller's context: one that hangs up must not cancel the others' transaction.
	ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
	defer cancel()
	for try := 1; ; try++ {
		err := l.withTransaction(ctx, func(tx *transaction) { tx.run(p) })
		if err == nil {
			l.batches.Add(1)
			l.operations.Add(int64(len(p.jobs)))
			return nil
		}
		l.config.Log.Warn("ledger transaction failed", "try", try, "operations", len(p.jobs), "error", err)
		if try == maxTries || ctx.Err() != nil || (!passing(err) && !raced(err)) {
			return Unavailable(err)
		}
		l.retries.Add(1)
		p = whole(p.jobs)
		time.Sleep(rand.N(time.Millisecond << (2 * try)))
	}
}

// A defect is a failure of our own code within a transaction.
type defect struct{ error }

// passing reports whether an error is the database's trouble rather than the batch's fault.
func passing(err error) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return !pgerrcode.IsDataException(pgErr.Code) && !pgerrcode.IsIntegrityConstraintViolation(pgErr.Code) &&
			!pgerrcode.IsProgramLimitExceeded(pgErr.Code)
	}
	_, ours := errors.AsType[defect](err)
	return !ours
}

// raced reports whether another writer may have inserted a row first; the next run will see it.
func raced(err error) bool { return hasCode(err, pgerrcode.UniqueViolation) }
