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

// Exceptions lists exceptions, newest first.
func (s *Service) Exceptions(ctx context.Context, caller Caller, q api.ExceptionQuery) (api.Exceptions, error) {
	exceptions, next, err := s.ledger.Exceptions(ctx, budget.ExceptionFilter{
		Account: caller.Account, AttemptID: q.AttemptID, Reference: q.Reference, Kind: budget.Kind(q.Kind), Open: q.Open,
	}, pageOf(q.Page))
	return api.Exceptions{Exceptions: views(exceptions, exceptionView), Next: textOrNull(next)}, err
}

// CloseException records that a person has dealt with an exception.
func (s *Service) CloseException(ctx context.Context, caller Caller, id string, request api.Closing) (api.Exception, error) {
	e, err := s.findException(ctx, caller, id)
	if err == nil {
		e, err = s.ledger.CloseException(ctx, caller.actor(), e.Key, request.Note)
	}
	return exceptionView(&e), orNotFound(err, "exception", id)
}
