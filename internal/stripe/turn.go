package stripe

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/turns"
)

const (
	leaseMargin = 10 * time.Second
	// turnsAtOnce bounds a replica's background calls, so that a backlog does not run into Stripe's rate limit.
	turnsAtOnce     = 8
	postponeTimeout = 5 * time.Second
)

var backOff = turns.BackOff{First: 2 * time.Second, Longest: 15 * time.Minute}

// leaseEnd is when a turn counts as lost in a crash. Turns that overlap waste calls, but cannot charge twice.
func (p *processor) leaseEnd() time.Time { return p.host.Now().Add(p.config.Timeout + leaseMargin) }

// Resume gives a turn to each charge that is due. Only one replica gets each turn.
func (p *processor) Resume(ctx context.Context) error {
	due, err := p.store.due(ctx, p.host.Now(), turnsAtOnce)
	var taken sync.WaitGroup
	for _, key := range due {
		taken.Go(func() {
			if err := p.claimTurn(ctx, key); err != nil && !errors.Is(err, errProcessing) && ctx.Err() == nil {
				p.host.Log.Warn("cannot finish a charge", "attempt", key.ID, "error", err)
			}
		})
	}
	taken.Wait()
	return err
}

func (p *processor) claimTurn(ctx context.Context, key budget.Key) error {
	claimed, err := p.store.claim(ctx, key, p.host.Now(), p.leaseEnd())
	if err != nil || len(claimed) == 0 { // it has ended, another caller has it, or it is backing off
		return err
	}
	return p.takeTurn(ctx, claimed[0])
}

// takeTurn ends the attempt, or sets the time of its next turn and says why.
func (p *processor) takeTurn(ctx context.Context, c charge) error {
	a, err := p.host.Stored(ctx, c.ID)
	switch {
	case err != nil:
		return err
	case a == nil || !a.State.Holds() || a.Redeemed() && !ours(a):
		return p.store.close(ctx, c.Key)
	case !a.Redeemed():
		return p.store.awaitRedemption(ctx, c.Key)
	}
	if err := p.advance(ctx, a, c); err != nil {
		return errors.Join(fmt.Errorf("the charge is still open: %w", err), p.postpone(ctx, a, c.Turns, err))
	}
	return nil
}

// postpone outlives its caller, whose giving up is one way to get no answer.
func (p *processor) postpone(ctx context.Context, a *budget.Attempt, turn int, why error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), postponeTimeout)
	defer cancel()
	inDoubt, err := p.store.postpone(ctx, a.Key, p.host.Now().Add(backOff.After(turn)))
	if err != nil || !inDoubt || errors.Is(why, errProcessing) {
		return err
	}
	return p.host.Doubt(ctx, a)
}
