package verifier

import (
	"context"
	"errors"
	"fmt"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// MandateDetail says what an open mandate allows, in words, and how it has been spent.
func (s *Service) MandateDetail(ctx context.Context, caller Caller, id string) (api.MandateDetail, error) {
	m, err := s.findMandate(ctx, caller, id)
	if err != nil {
		return api.MandateDetail{}, orNotFound(err, "mandate", id)
	}
	origin, err := s.ledger.Origin(ctx, m)
	switch {
	case errors.Is(err, budget.ErrNotFound):
		return api.MandateDetail{Mandate: mandateView(m)}, nil
	case err != nil:
		return api.MandateDetail{}, err
	}
	clauses, err := mandate.Describe(origin.Chain, m.ID, m.Terms)
	if err != nil {
		// Not wrapped: a refusal here is our fault, and no answer to the caller.
		return api.MandateDetail{}, fmt.Errorf("read the stored chain of mandate %s: %s", m.ID, err.Error())
	}
	readings, sampled, err := s.ledger.Spending(ctx, m, origin)
	return api.MandateDetail{
		Mandate: mandateView(m), ParentIDs: origin.ParentIDs, Clauses: clauses, Spending: views(readings, spendingView), Sampled: sampled,
	}, err
}

func spendingView(r budget.Reading) api.SpendingPoint {
	return api.SpendingPoint{At: r.At, Settled: r.Settled, Reserved: r.Reserved, Uses: r.Uses}
}
