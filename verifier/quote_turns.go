package verifier

import (
	"context"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/turns"
)

// A claimed quote is paid in turns. One replica leases it, takes it as far as it will go, and
// lets it rest. The lease only spares the merchant: each step of a turn is safe to repeat.
// So leases and rests go by the machine's clock, and replicas need not agree on it exactly.

const (
	turnInterval = 500 * time.Millisecond
	maxTurns     = 512 // at once, on one replica
	// leaseMargin is a turn's time for its own work, beyond the completion's.
	leaseMargin = 5 * time.Second

	quoteSweepInterval = 2 * time.Second
	// expiredQuoteKept is how long a late caller hears that a quote expired, and not that there is none.
	expiredQuoteKept = time.Hour
)

var quoteBackOff = turns.BackOff{First: 500 * time.Millisecond, Longest: 32 * time.Second}

type quoteTurns struct {
	ctx   context.Context // the service's, since a turn outlives the call that starts it
	taken chan struct{}
}

func (s *Service) startQuotes(ctx context.Context) {
	s.quotes, s.turns = quoteStore{turns.Store{Pool: s.pool}}, quoteTurns{ctx, make(chan struct{}, maxTurns)}
	s.every(ctx, turnInterval, "carry on the payments of quotes", s.startDueTurns)
	s.every(ctx, quoteSweepInterval, "delete expired quotes", func(ctx context.Context) error {
		return s.quotes.deleteUnclaimed(ctx, s.config.Now().Add(-expiredQuoteKept))
	})
}

func (s *Service) startDueTurns(ctx context.Context) error {
	keys, err := s.quotes.due(ctx, maxTurns-len(s.turns.taken))
	for i := 0; i < len(keys) && err == nil; i++ {
		_, err = s.startTurn(ctx, keys[i])
	}
	return err
}

// startTurn returns a channel that closes with the turn, or nil if this is not the time or the replica for one.
func (s *Service) startTurn(ctx context.Context, key budget.Key) (<-chan struct{}, error) {
	select {
	case s.turns.taken <- struct{}{}:
	default:
		return nil, nil
	}
	length := s.config.CompletionTimeout + leaseMargin
	q, err := s.quotes.lease(ctx, key, length)
	if err != nil || q == nil || s.turns.ctx.Err() != nil {
		<-s.turns.taken
		return nil, err
	}
	ended := make(chan struct{})
	s.workers.Go(func() {
		s.takeTurn(q, length)
		<-s.turns.taken
		close(ended)
	})
	return ended, nil
}

func (s *Service) takeTurn(q *quote, length time.Duration) {
	ctx, cancel := context.WithTimeout(s.turns.ctx, length)
	defer cancel()
	finished, err := s.advance(ctx, q)
	if err != nil && s.turns.ctx.Err() == nil {
		s.config.Log.Warn("cannot complete a quote's payment yet", "quote", q.ID, "attempt", q.attemptID, "merchant", q.MerchantID, "error", err)
	}
	// Also at a shutdown, so that another replica need not wait for the lease.
	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), leaseMargin)
	defer cancel()
	if finished {
		err = s.quotes.finish(ctx, q)
	} else {
		err = s.quotes.rest(ctx, q, quoteBackOff.After(q.tries))
	}
	if err != nil {
		s.config.Log.Warn("cannot end a quote's lease, which will run out", "quote", q.ID, "error", err)
	}
}

// wakeQuote hastens the turn of a quote whose attempt has been reviewed.
func (s *Service) wakeQuote(ctx context.Context, account, attemptID string) {
	if err := s.quotes.wake(ctx, account, attemptID); err != nil {
		s.config.Log.Warn("cannot wake a reviewed attempt's quote, which waits for its turn", "attempt", attemptID, "error", err)
	}
}
