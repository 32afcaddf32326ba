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

// Timeline lists, for an auditor or admin, an account's events or those of one of its mandates, newest first.
func (s *Service) Timeline(ctx context.Context, caller Caller, account, mandateID string, page api.Page) (api.Events, error) {
	account, err := caller.within(account)
	if err != nil {
		return api.Events{}, err
	}
	return s.history(ctx, budget.EventFilter{Account: account, MandateID: mandateID, NewestFirst: true}, page)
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
