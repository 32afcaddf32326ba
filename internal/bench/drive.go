package bench

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A pace says how a load is sent.
type pace struct {
	workers int
	// every, if set, sends on a fixed schedule. A request's time then counts from when it was due.
	every time.Duration
}

// A timing is how a load went.
type timing struct {
	elapsed time.Duration
	each    []time.Duration
}

func (t timing) rate() float64 { return float64(len(t.each)) / t.elapsed.Seconds() }

// drive does n things, and stops at the first that fails.
func drive(ctx context.Context, p pace, n int, do func(worker, i int) error) (timing, error) {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	each, start := make([]time.Duration, n), time.Now()
	for worker := range p.workers {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				due := time.Now()
				if p.every > 0 {
					due = start.Add(time.Duration(i) * p.every)
					time.Sleep(time.Until(due))
				}
				if err := do(worker, i); err != nil {
					return err
				}
				each[i] = time.Since(due)
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	return timing{time.Since(start), each}, err
}
