package webhook

import (
	"context"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	batchSize   = 512
	maxCalls    = 64 // at once, from one replica to one endpoint
	callTimeout = 15 * time.Second
	// leaseTime is how long the messages of a replica that crashed wait for another.
	leaseTime = time.Minute
	// lastCall, before the lease ends, leaves time to make a call and to store its outcome.
	lastCall = 2 * callTimeout
)

// delays is the wait after each failure: ten tries in about three days.
var delays = []time.Duration{
	5 * time.Second, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 5 * time.Hour,
	10 * time.Hour, 14 * time.Hour, 20 * time.Hour, 24 * time.Hour,
}

// A batch is messages for one endpoint that nobody else will send until the lease ends.
type batch struct {
	endpoint    endpoint
	leasedUntil time.Time
	messages    []*message
}

type message struct {
	account string
	seq     int64
	id      string
	payload []byte
	tries   int

	delivered bool
	failure   string // "" also for a message that was not tried
	triedAt   time.Time
	dueAt     time.Time // zero if there is to be no other try
}

// deliver tries each message that it has time for. The others stay due.
func (b *batch) deliver(ctx context.Context, now func() time.Time) {
	var calls errgroup.Group
	calls.SetLimit(maxCalls)
	for _, m := range b.messages {
		calls.Go(func() error {
			if at := now(); ctx.Err() == nil && b.leasedUntil.Sub(at) >= lastCall {
				m.try(ctx, b.endpoint, at)
			}
			return nil
		})
	}
	_ = calls.Wait() // the outcomes are in the messages
}

func (m *message) try(ctx context.Context, to endpoint, at time.Time) {
	err := to.send(ctx, m, at)
	m.delivered = err == nil
	if m.delivered || ctx.Err() != nil { // our own shutdown is not the receiver's failure
		return
	}
	m.failure, m.triedAt, m.dueAt = describe(err), at, nextTry(at, m.tries)
	m.tries++
}

// nextTry adds up to a tenth at random, so that what failed together does not come back together.
func nextTry(at time.Time, earlierTries int) time.Time {
	if earlierTries >= len(delays) {
		return time.Time{}
	}
	delay := delays[earlierTries]
	return at.Add(delay + rand.N(delay/10))
}
