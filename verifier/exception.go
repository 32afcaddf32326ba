package verifier

import (
	"context"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// Exception returns one exception.
func (s *Service) Exception(ctx context.Context, caller Caller, id string) (api.Exception, error) {
	e, err := s.findException(ctx, caller, id)
	if err != nil {
		return api.Exception{}, orNotFound(err, "exception", id)
	}
	return exceptionView(&e), nil
}

func (s *Service) findException(ctx context.Context, caller Caller, id string) (budget.Exception, error) {
	e, err := s.ledger.Exception(ctx, id)
	if err == nil && !caller.reaches(e.Account) {
		err = budget.ErrNotFound
	}
	return e, err
}
