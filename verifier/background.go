package verifier

import (
	"context"
	"time"
)

const deadlineInterval = 500 * time.Millisecond

// every repeats a chore until the service closes. An outage is logged once, not at each tick.
func (s *Service) every(ctx context.Context, interval time.Duration, name string, chore func(context.Context) error) {
	s.workers.Go(func() {
		failing := false
		for tick := time.Tick(interval); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			err := chore(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				s.config.Log.Warn("cannot "+name, "error", err)
			}
			failing = err != nil
		}
	})
}

// ApplyDeadlines ends each token and each wait for a receipt whose time has passed.
// The service does so by itself; a test with a clock of its own need not wait for that.
func (s *Service) ApplyDeadlines(ctx context.Context) error {
	parties, err := s.parties.get(ctx)
	if err != nil {
		return err
	}
	return s.ledger.Lapse(ctx, parties, s.queueInquiry)
}
