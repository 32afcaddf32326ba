package verifier

import (
	"context"
	"errors"
	"slices"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func (s *Service) findMandate(ctx context.Context, caller Caller, id string) (*budget.Mandate, error) {
	m, err := s.ledger.Mandate(ctx, id)
	if err == nil && !caller.seesMandate(&m) {
		err = budget.ErrNotFound
	}
	return &m, err
}

// Mandate returns an open mandate's counters.
func (s *Service) Mandate(ctx context.Context, caller Caller, id string) (api.Mandate, error) {
	m, err := s.findMandate(ctx, caller, id)
	if err != nil {
		return api.Mandate{}, orNotFound(err, "mandate", id)
	}
	return mandateView(m), nil
}

// Mandates lists the caller's mandates of one account.
func (s *Service) Mandates(ctx context.Context, caller Caller, q api.MandateQuery) (api.Mandates, error) {
	account, err := caller.withinOne(q.Account)
	if err != nil {
		return api.Mandates{}, err
	}
	mandates, next, err := s.ledger.Mandates(ctx, account, caller.as(api.Agent), pageOf(q.Page))
	return api.Mandates{Mandates: views(mandates, mandateView), Next: textOrNull(next)}, err
}

// Revoke refuses all new use of an open mandate. An agent may revoke one that it
// closed directly; an admin any, also one that has never been presented.
func (s *Service) Revoke(ctx context.Context, caller Caller, id string, request api.Note) (api.Mandate, error) {
	m, err := s.findMandate(ctx, caller, id)
	switch {
	case errors.Is(err, budget.ErrNotFound) && caller.Role == api.Admin && caller.Account == "":
	case err != nil:
		return api.Mandate{}, orNotFound(err, "mandate", id)
	case caller.Role == api.Agent && !slices.Contains(m.Closers, caller.Client):
		return api.Mandate{}, notFound("mandate", id)
	}
	parties, err := s.parties.get(ctx)
	if err != nil {
		return api.Mandate{}, err
	}
	revoked, err := s.ledger.Revoke(ctx, caller.actor(), id, request.Note, parties)
	return mandateView(&revoked), err
}
