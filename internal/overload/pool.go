// Package overload has the parts that keep a server's memory bounded when it is
// offered more than it can do: pools, rates, and caps on connections and unread replies.
package overload

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// A Pool lends a fixed capacity, first come first served, behind a bounded queue.
type Pool struct {
	capacity   *semaphore.Weighted
	waiting    atomic.Int64
	maxWaiting int64
	patience   time.Duration
}

// NewPool returns a pool at which up to maxWaiting takers wait, each for as long as patience.
func NewPool(capacity, maxWaiting int64, patience time.Duration) *Pool {
	return &Pool{capacity: semaphore.NewWeighted(capacity), maxWaiting: maxWaiting, patience: patience}
}

// Take borrows n. It fails if the queue is full, the wait is too long, or ctx ends.
func (p *Pool) Take(ctx context.Context, n int64) (Loan, bool) {
	if !p.capacity.TryAcquire(n) && !p.wait(ctx, n) {
		return Loan{}, false
	}
	return Loan{p, n}, true
}

func (p *Pool) wait(ctx context.Context, n int64) bool {
	defer p.waiting.Add(-1)
	if p.waiting.Add(1) > p.maxWaiting {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, p.patience)
	defer cancel()
	return p.capacity.Acquire(ctx, n) == nil
}

// A Loan is a part of a [Pool]. Its zero value holds nothing.
type Loan struct {
	pool *Pool
	n    int64
}

// Return gives back what the loan still holds.
func (l *Loan) Return() {
	if l.pool != nil {
		l.pool.capacity.Release(l.n)
		l.pool = nil
	}
}
