package verifier

import (
	"context"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// Timeline lists, for an auditor or admin, an account's events or those of one of its mandates, newest first.
func (s *Service) Timeline(ctx context.Context, caller Caller, account, mandateID string, page api.Page) (api.Events, error) {
	account, err := caller.within(account)
	if err != nil {
		return api.Events{}, err
	}
	return s.history(ctx, budget.EventFilter{Account: account, MandateID: mandateID, NewestFirst: true}, page)
}
