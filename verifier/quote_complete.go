package verifier

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/outbound"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	// presentGrace is how long after a quote expires its claim may first reach the ledger.
	presentGrace = time.Minute
	// resendFor is how long after a token lapses it is sent again, in the hope of a receipt.
	resendFor        = time.Hour
	maxReceiptsBytes = 64 << 10
)

// advance takes a claimed quote as far as it will go.
func (s *Service) advance(ctx context.Context, q *quote) (finished bool, err error) {
	if q.abandoned {
		return true, nil
	}
	if q.token == "" {
		if finished, err := s.obtainToken(ctx, q); q.token == "" {
			return finished, err
		}
	}
	a, err := s.find(ctx, q.payer(), q.attemptID)
	if err != nil {
		return false, err
	}
	if !a.State.Holds() || (a.Overtaken && !a.Redeemed()) || s.config.Now().After(a.TokenExpiresAt.Add(resendFor)) {
		return true, nil
	}
	if err := s.complete(ctx, q, a); err != nil {
		return false, err
	}
	a, err = s.find(ctx, q.payer(), q.attemptID)
	return err == nil && !a.State.Holds(), err
}

// obtainToken presents the stored mandate. If that gives no token, it reports whether none will come.
func (s *Service) obtainToken(ctx context.Context, q *quote) (finished bool, err error) {
	if s.config.Now().After(q.ExpiresAt.Add(presentGrace)) {
		switch a, err := s.attemptOf(ctx, q); {
		case err != nil:
			return false, err
		case a == nil:
			q.obstacle = api.QuoteExpired
			return s.quotes.abandon(ctx, q)
		}
	}
	decision, err := s.Present(ctx, q.payer(), q.presentation(*q.claim))
	if err != nil {
		return s.meetObstacle(ctx, q, err)
	}
	if q.obstacle = ""; decision.Token == "" {
		return !budget.State(decision.Attempt.State).Holds(), nil
	}
	kept, err := s.quotes.keepToken(ctx, q, decision.Token)
	if kept {
		q.token, q.tries = decision.Token, 1
	}
	return false, err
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

func (s *Service) complete(ctx context.Context, q *quote, a *budget.Attempt) error {
	if !a.Redeemed() { // a processor that does not redeem would charge through a pause
		if err := s.ledger.Stopped(ctx, q.Account); err != nil {
			return err
		}
	}
	if !q.byCharger {
		return s.completeAtMerchant(ctx, q, a)
	}
	if s.config.Charger == nil {
		return errors.New("this replica has no built-in processor")
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.CompletionTimeout)
	defer cancel()
	return s.config.Charger.Charge(ctx, q.token, attemptView(a))
}

func (s *Service) completeAtMerchant(ctx context.Context, q *quote, a *budget.Attempt) error {
	parties, err := s.parties.get(ctx)
	if err != nil {
		return err
	}
	order := api.Completion{Token: q.token, Reference: a.References.SDHash, CheckoutMandate: q.claim.CheckoutMandate}
	if order.CheckoutMandate == "" {
		order.CheckoutJWT = q.CheckoutJWT
	}
	receipts, err := s.postCompletion(ctx, parties.parties[q.MerchantID].CompleteURL, order, a.IdempotencyKey())
	if err != nil {
		return err
	}
	// The order comes first: once the payment has ended, nothing is sent again.
	var orderErr error
	if receipts.CheckoutReceipt != "" && order.CheckoutMandate != "" {
		_, orderErr = s.ApplyReceipt(ctx, api.Receipt{CheckoutReceipt: receipts.CheckoutReceipt})
	}
	if receipts.PaymentReceipt != "" {
		_, err = s.ApplyReceipt(ctx, api.Receipt{PaymentReceipt: receipts.PaymentReceipt})
	}
	return errors.Join(orderErr, err)
}

func (s *Service) postCompletion(ctx context.Context, completeURL string, order api.Completion, idempotencyKey string) (api.CompletionReceipts, error) {
	if completeURL == "" {
		return api.CompletionReceipts{}, errors.New("the merchant has no complete_url")
	}
	body, err := json.Marshal(order)
	if err != nil {
		return api.CompletionReceipts{}, err
	}
	return merchantsAnswer[api.CompletionReceipts](outbound.Do(ctx, outbound.Request{
		Method: http.MethodPost, URL: completeURL, Body: body, Timeout: s.config.CompletionTimeout, MaxBytes: maxReceiptsBytes,
		Header: http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {idempotencyKey}},
	}))
}
