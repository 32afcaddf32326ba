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
	paid, err := s.paymentsFor(ctx, caller, r)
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

func (s *Service) paymentsFor(ctx context.Context, caller Caller, r api.RefundReport) ([]*budget.Attempt, error) {
	parties, err := s.parties.get(ctx)
	if err != nil {
		return nil, err
	}
	var found []*budget.Attempt
	if r.AttemptID == "" {
		filter := budget.AttemptFilter{PaymentID: r.PaymentID, State: budget.Succeeded, Account: caller.Account}
		found, _, err = s.ledger.Attempts(ctx, filter, budget.Page{Limit: maxSharedPaymentID})
	} else {
		var named []budget.Attempt
		named, err = s.ledger.Named(ctx, r.AttemptID)
		found = views(named, func(a budget.Attempt) *budget.Attempt { return &a })
	}
	return slices.DeleteFunc(found, func(a *budget.Attempt) bool {
		// An attempt that an admin resolved may name no processor.
		unclaimed := a.Processor == "" && caller.reaches(a.Account) && parties.Lists(caller.as(api.Processor), a.PayeeID)
		return a.PaymentID != r.PaymentID || (!caller.seesAttempt(a) && !unclaimed)
	}), err
}
