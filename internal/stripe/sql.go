package stripe

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/turns"
)

// A charge is a row of stripe_charges.
type charge struct {
	budget.Key
	Turns      int
	Unanswered int
	IntentID   string
	Rejected   bool
	Failure    failure
}

type store struct{ turns.Store }

const (
	byKey          = ` WHERE account = $1 AND attempt_id = $2`
	returningWhole = ` RETURNING account, attempt_id, turns, unanswered, intent_id, rejected, failure`
)

func (s store) update(ctx context.Context, key budget.Key, set string) error {
	_, err := s.Exec(ctx, `UPDATE stripe_charges SET `+set+byKey, key.Account, key.ID)
	return err
}

func (s store) charges(ctx context.Context, sql string, args ...any) ([]charge, error) {
	return turns.Rows[charge](ctx, s.Store, sql+returningWhole, args...)
}

func (s store) open(ctx context.Context, key budget.Key, due time.Time) error {
	_, err := s.Exec(ctx, `INSERT INTO stripe_charges (account, attempt_id, due_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, key.Account, key.ID, due)
	return err
}

// claim takes a charge's first turn, or one that is due.
func (s store) claim(ctx context.Context, key budget.Key, now, until time.Time) ([]charge, error) {
	return s.charges(ctx, `UPDATE stripe_charges SET turns = turns + 1, due_at = $4`+byKey+
		` AND due_at IS NOT NULL AND (turns = 0 OR due_at <= $3)`, key.Account, key.ID, now, until)
}

// due locks nothing: of the replicas that see a charge here, one gets its claim.
func (s store) due(ctx context.Context, now time.Time, limit int) ([]budget.Key, error) {
	return turns.Rows[budget.Key](ctx, s.Store, `SELECT account, attempt_id FROM stripe_charges WHERE due_at <= $1 ORDER BY due_at LIMIT $2`, now, limit)
}

// awaitRedemption gives the first turn back, for whoever redeems.
func (s store) awaitRedemption(ctx context.Context, key budget.Key) error {
	return s.update(ctx, key, `turns = 0`)
}

func (s store) close(ctx context.Context, key budget.Key) error {
	return s.update(ctx, key, `due_at = NULL`)
}

// postpone reports whether the charge may have reached Stripe.
func (s store) postpone(ctx context.Context, key budget.Key, due time.Time) (inDoubt bool, err error) {
	open, err := s.charges(ctx, `UPDATE stripe_charges SET due_at = $3`+byKey+` AND due_at IS NOT NULL`, key.Account, key.ID, due)
	return len(open) > 0 && open[0].Unanswered > 0, err
}

// beginSend and reject exclude each other: nothing is sent after a rejection, and nothing is rejected while a send is out.
func (s store) beginSend(ctx context.Context, key budget.Key) error {
	begun, err := s.Exec(ctx, `UPDATE stripe_charges SET unanswered = unanswered + 1`+byKey+
		` AND NOT rejected AND intent_id = '' AND due_at IS NOT NULL`, key.Account, key.ID)
	if err == nil && !begun {
		return errOvertaken
	}
	return err
}

func (s store) discountSend(ctx context.Context, key budget.Key) error {
	return s.update(ctx, key, `unanswered = unanswered - 1`)
}

func (s store) reject(ctx context.Context, key budget.Key, why failure) (bool, error) {
	return s.Exec(ctx, `UPDATE stripe_charges SET rejected = true, failure = $3`+byKey+` AND unanswered = 0`, key.Account, key.ID, why)
}

// noteIntent ties the charge to one intent, and returns the latest known reason for its failure.
func (s store) noteIntent(ctx context.Context, key budget.Key, id string, why failure) (failure, error) {
	noted, err := s.charges(ctx, `UPDATE stripe_charges SET intent_id = $3, failure = coalesce(nullif($4::jsonb, '{}'), failure)`+byKey+
		` AND intent_id IN ('', $3)`, key.Account, key.ID, id, why)
	if len(noted) == 0 {
		return why, cmp.Or(err, fmt.Errorf("%w: it has another than %s", errMismatch, id))
	}
	return noted[0].Failure, err
}

func (s store) seen(ctx context.Context, account, eventID string) (seen bool, err error) {
	err = s.QueryRow(ctx, `SELECT EXISTS (SELECT FROM stripe_events WHERE account = $1 AND id = $2)`, account, eventID).Scan(&seen)
	return seen, budget.Unavailable(err)
}

func (s store) see(ctx context.Context, account, eventID string) error {
	_, err := s.Exec(ctx, `INSERT INTO stripe_events (account, id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, account, eventID)
	return err
}
