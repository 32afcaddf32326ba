package verifier

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	// presentGrace is how long after a quote expires its claim may first reach the ledger.
	presentGrace = time.Minute
	// resendFor is how long after a redeemed token lapses it is sent again, in the hope of a receipt.
	resendFor = time.Hour
)

// advance takes a claimed quote as far as it will go.
func (s *Service) advance(ctx context.Context, q *quote) (finished bool, err error) {
	switch a, err := s.attemptOf(ctx, q); {
	case err != nil:
		return false, err
	case q.abandoned || (a != nil && !s.worthPursuing(q, a)):
		return true, nil
	case a == nil && s.config.Now().After(q.ExpiresAt.Add(presentGrace)):
		q.obstacle = api.QuoteExpired
		return s.quotes.abandon(ctx, q)
	case a != nil && a.State == budget.Review:
		return false, nil
	case q.token == "":
		return s.obtainToken(ctx, q)
	default:
		return s.sendToken(ctx, q, a)
	}
}

// worthPursuing ends every quote's turns in time. What is still unknown then is the ledger's to inquire about.
func (s *Service) worthPursuing(q *quote, a *budget.Attempt) bool {
	switch {
	case a.State == budget.Review:
		return true
	case !a.State.Holds(), a.Restored: // after a restore, the purchase may have been paid another way
		return false
	case a.Redeemed(): // a charger carries on by itself
		return !q.byCharger && s.config.Now().Before(a.TokenExpiresAt.Add(resendFor))
	}
	return !a.Overtaken && s.config.Now().Before(a.TokenExpiresAt)
}

// obtainToken presents the stored mandate, and goes on if that gives a token.
func (s *Service) obtainToken(ctx context.Context, q *quote) (finished bool, err error) {
	decision, err := s.Present(ctx, q.payer(), q.claim.Presentation(q.Quote))
	if err != nil {
		return s.meetObstacle(ctx, q, err)
	}
	if q.obstacle = ""; decision.Token == "" {
		return budget.State(decision.Attempt.State) != budget.Review, nil
	}
	if kept, err := s.quotes.keepToken(ctx, q, decision.Token); !kept {
		return false, err
	}
	q.token, q.tries = decision.Token, 1
	return s.advance(ctx, q)
}

// meetObstacle waits out an outage or a pause, but gives up at a refusal or a conflict. To wait
// out outcome_unknown would pay a nervous retry just as the first payment proves to have gone through.
func (s *Service) meetObstacle(ctx context.Context, q *quote, cause error) (finished bool, err error) {
	problem := ProblemOf(cause)
	q.obstacle = problem.Reason
	switch {
	case problem.Status >= http.StatusInternalServerError:
		return false, cause
	case problem.Reason == budget.AttemptLive: // accepted once, but a key is not trusted at present
		return false, cause
	}
	return s.quotes.abandon(ctx, q)
}

// attemptOf returns nil if nobody has presented the quote's mandate.
func (s *Service) attemptOf(ctx context.Context, q *quote) (*budget.Attempt, error) {
	named, err := s.ledger.Named(ctx, q.attemptID)
	if err != nil || len(named) == 0 {
		return nil, err
	}
	return &named[0], nil
}

func (s *Service) sendToken(ctx context.Context, q *quote, a *budget.Attempt) (finished bool, err error) {
	// Any send may be the first to arrive, and a processor that does not redeem would charge through a revocation or a pause.
	if !a.Redeemed() {
		if revoked, err := s.isRevoked(ctx, a); revoked || err != nil {
			return revoked, err
		}
		if err := s.ledger.Stopped(ctx, q.Account); err != nil {
			return false, err
		}
	}
	if err := s.complete(ctx, q, a); err != nil {
		return false, err
	}
	a, err = s.find(ctx, q.payer(), q.attemptID)
	return err == nil && !s.worthPursuing(q, a), err
}

func (s *Service) isRevoked(ctx context.Context, a *budget.Attempt) (bool, error) {
	for _, id := range a.MandateIDs {
		if m, err := s.ledger.Mandate(ctx, id); err != nil || m.Revoked {
			return err == nil, err
		}
	}
	return false, nil
}

func (s *Service) complete(ctx context.Context, q *quote, a *budget.Attempt) error {
	if !q.byCharger {
		return s.completeAtMerchant(ctx, q, a)
	}
	if s.charger == nil {
		return errors.New("this replica has no built-in processor")
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.CompletionTimeout)
	defer cancel()
	return s.charger.Charge(ctx, q.token, attemptView(a))
}
