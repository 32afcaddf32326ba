package verifier

import (
	"context"
	"net/http"
	"slices"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// maxSharedPaymentID bounds the search among attempts with one payment_id, which processors choose independently.
const maxSharedPaymentID = 100

// RecordRefund notes that money went back for a payment. Reporting it again changes nothing.
func (s *Service) RecordRefund(ctx context.Context, caller Caller, r api.RefundReport) (api.Attempt, error) {
	paid, _, err := s.ledger.Attempts(ctx, budget.AttemptFilter{
		PaymentID: r.PaymentID, State: budget.Succeeded, Account: caller.Account, Processor: caller.as(api.Processor),
	}, budget.Page{Limit: maxSharedPaymentID})
	paid = slices.DeleteFunc(paid, func(a *budget.Attempt) bool { return r.AttemptID != "" && a.ID != r.AttemptID })
	switch {
	case err != nil:
		return api.Attempt{}, err
	case len(paid) == 0:
		return api.Attempt{}, notFound("settled payment", r.PaymentID)
	case len(paid) > 1:
		return api.Attempt{}, api.NewProblem(http.StatusConflict, "payment_ambiguous", "%d attempts have the payment_id %q: add attempt_id", len(paid), r.PaymentID)
	}
	a, err := s.ledger.RecordRefund(ctx, caller.actor(), paid[0].Key, r.RefundID, r.Amount, r.Note)
	return attemptView(&a), err
}
