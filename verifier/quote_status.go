package verifier

import (
	"context"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// Whoever reads these deals in quotes, and never sees a token or a closed mandate.
var (
	quoteWaits    = counsel{api.Wait, "The payment is waiting to be sent, and goes on by itself. Do not pay again; check the status later."}
	quoteReviewed = counsel{api.Wait, "A person is reviewing this payment, and it goes on by itself if they approve. Do not pay again; check the status later."}
	quoteAgain    = counsel{api.NewMandate, "Nothing was paid, and this quote is spent. To pay after all, ask for a new quote."}
	quoteRepeats  = counsel{api.Wait, "This quote was not paid, since an earlier payment for the same may have gone through. Do not pay again; check that payment's status."}
)

func (s *Service) quoteView(ctx context.Context, q *quote) (api.Quote, error) {
	view := q.Quote
	if q.claim == nil {
		return view, nil
	}
	a, err := s.attemptOf(ctx, q)
	switch {
	case err != nil:
		return api.Quote{}, err
	case a == nil:
		view.Payment = q.statusOutsideLedger()
	case !q.payer().seesAttempt(a): // someone else has presented the mandate, and may pay with it
		view.Payment = quoteStatus(budget.Unknown, q.obstacle, counselByState[budget.Unknown])
	default:
		view.Payment = q.statusOf(a)
		view.Payment.OrderID, err = s.orderOf(ctx, q, a)
	}
	return view, err
}

func (s *Service) orderOf(ctx context.Context, q *quote, a *budget.Attempt) (string, error) {
	if a.State != budget.Succeeded {
		return "", nil
	}
	purchase, err := s.ledger.Purchase(ctx, q.Account, q.TransactionID)
	return purchase.OrderID, err
}

func (q *quote) statusOutsideLedger() *api.QuoteStatus {
	switch {
	case !q.abandoned:
		return quoteStatus(budget.Pending, q.obstacle, quoteWaits)
	case q.obstacle == api.QuoteExpired:
		return quoteStatus(budget.Expired, q.obstacle, quoteAgain)
	case q.obstacle == budget.OutcomeUnknown:
		return quoteStatus(budget.Refused, q.obstacle, quoteRepeats)
	}
	return quoteStatus(budget.Refused, q.obstacle, counselFor(mandate.Reason(q.obstacle)))
}

func (q *quote) statusOf(a *budget.Attempt) *api.QuoteStatus {
	state, c := a.State, counselOn(a)
	switch {
	case state == budget.Review:
		c = quoteReviewed
	case state == budget.Pending && q.token == "":
		c = quoteWaits
	case state.Holds(): // the token may be out
		state, c = budget.Unknown, counselByState[budget.Unknown]
	case a.Ending.Reason == mandate.PurchaseInFlight:
		c = quoteRepeats
	}
	status := quoteStatus(state, string(a.Ending.Reason), c)
	status.AttemptID, status.DeclineCode = a.ID, a.Ending.DeclineCode
	return status
}

func quoteStatus(state budget.State, reason string, c counsel) *api.QuoteStatus {
	if c.next == api.NewMandate {
		c = quoteAgain
	}
	return &api.QuoteStatus{Status: string(state), Reason: reason, Advice: c.advice, NextAction: c.next}
}
