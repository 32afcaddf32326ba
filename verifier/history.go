package verifier

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// AttemptHistory lists an attempt's events.
func (s *Service) AttemptHistory(ctx context.Context, caller Caller, name string, page api.Page) (api.Events, error) {
	a, err := s.find(ctx, caller, name)
	if err != nil {
		return api.Events{}, err
	}
	return s.history(ctx, budget.EventFilter{Account: a.Account, AttemptID: a.ID}, page)
}

// MandateHistory lists the events of an open mandate and of all that was delegated from it.
func (s *Service) MandateHistory(ctx context.Context, caller Caller, id string, page api.Page) (api.Events, error) {
	m, err := s.findMandate(ctx, caller, id)
	if err != nil {
		return api.Events{}, orNotFound(err, "mandate", id)
	}
	return s.history(ctx, budget.EventFilter{Account: m.Account, MandateID: id}, page)
}

// AccountHistory lists an account's events, also after it has been deleted.
func (s *Service) AccountHistory(ctx context.Context, caller Caller, id string, page api.Page) (api.Events, error) {
	if _, err := caller.within(id); err != nil {
		return api.Events{}, err
	}
	events, err := s.history(ctx, budget.EventFilter{Account: id}, page)
	if err == nil && len(events.Events) == 0 && page.Cursor == "" {
		err = notFound("account", id)
	}
	return events, err
}

// ServiceHistory lists the events that belong to no account: parties, keys, pauses and stray receipts.
func (s *Service) ServiceHistory(ctx context.Context, _ Caller, page api.Page) (api.Events, error) {
	return s.history(ctx, budget.EventFilter{}, page)
}

func (s *Service) history(ctx context.Context, filter budget.EventFilter, page api.Page) (api.Events, error) {
	events, next, err := s.ledger.Events(ctx, filter, pageOf(page))
	return api.Events{Events: views(events, eventView), Next: textOrNull(next)}, err
}

func eventView(e *budget.Event) api.Event {
	view := api.Event{
		Type: e.Type, At: e.At, Actor: e.Actor, AttemptID: textOrNull(e.AttemptID), Account: e.Account, Seq: e.Seq, MandateIDs: e.MandateIDs,
		Amount: e.Data.Amount, Reason: string(e.Data.Reason), PaymentID: e.Data.PaymentID, ExceptionID: e.Data.Exception,
		Note: e.Data.Note, Receipt: e.Data.Receipt, Subject: e.Data.Subject, Settings: e.Data.Setup,
	}
	if e.Data.Settings != nil {
		view.Settings, _ = json.Marshal(e.Data.Settings) // it was just read from JSON
	}
	return view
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
