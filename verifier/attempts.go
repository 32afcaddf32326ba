package verifier

import (
	"context"
	"slices"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// find returns the caller's attempt with this id or reference.
func (s *Service) find(ctx context.Context, caller Caller, name string) (*budget.Attempt, error) {
	named, err := s.ledger.Named(ctx, name)
	named = slices.DeleteFunc(named, func(a budget.Attempt) bool { return !caller.seesAttempt(&a) })
	switch {
	case err != nil:
		return nil, err
	case len(named) == 0:
		return nil, notFound("attempt", name)
	case len(named) > 1:
		return nil, mandate.Refuse(mandate.ReferenceAmbiguous, "the reference %q fits %d attempts: use an id or the sd_hash form", name, len(named))
	}
	return &named[0], nil
}

// Attempt returns an attempt by its id or any form of its reference.
func (s *Service) Attempt(ctx context.Context, caller Caller, name string) (api.Attempt, error) {
	a, err := s.find(ctx, caller, name)
	if err != nil {
		return api.Attempt{}, err
	}
	return attemptView(a), nil
}

// Attempts lists the caller's attempts, newest first.
func (s *Service) Attempts(ctx context.Context, caller Caller, q api.AttemptQuery) (api.Attempts, error) {
	account, err := caller.within(q.Account)
	if err != nil {
		return api.Attempts{}, err
	}
	attempts, next, err := s.ledger.Attempts(ctx, budget.AttemptFilter{
		Account: account, Client: caller.as(api.Agent), Processor: caller.as(api.Processor),
		MandateID: q.MandateID, TransactionID: q.TransactionID, PayeeID: q.PayeeID, PaymentID: q.PaymentID,
		State: budget.State(q.State), From: q.From, To: q.To,
	}, pageOf(q.Page))
	return api.Attempts{Attempts: views(attempts, attemptView), Next: textOrNull(next)}, err
}

// maxPurchaseAttempts bounds a purchase's reply; the list of attempts pages through more.
const maxPurchaseAttempts = 1000

// Purchase returns how a purchase stands, with the caller's latest attempts to pay it.
func (s *Service) Purchase(ctx context.Context, caller Caller, account, transactionID string) (api.Purchase, error) {
	query := api.AttemptQuery{Account: account, TransactionID: transactionID, Page: api.Page{Limit: new(maxPurchaseAttempts)}}
	list, err := s.Attempts(ctx, caller, query)
	if err != nil {
		return api.Purchase{}, err
	}
	if len(list.Attempts) == 0 {
		return api.Purchase{}, notFound("purchase", transactionID)
	}
	slices.Reverse(list.Attempts)
	purchase, err := s.ledger.Purchase(ctx, account, transactionID)
	return api.Purchase{TransactionID: transactionID, Outcome: string(purchase.Standing), OrderID: textOrNull(purchase.OrderID), Attempts: list.Attempts}, err
}

// Cancel releases an attempt's hold, if nobody can have charged.
func (s *Service) Cancel(ctx context.Context, caller Caller, name string, request api.Note) (api.Attempt, error) {
	return s.changeAttempt(ctx, caller, name, func(a *budget.Attempt, parties *directory) (budget.Attempt, error) {
		return s.ledger.Cancel(ctx, caller.actor(), a.Key, request.Note, parties)
	})
}

// Resolve ends a submitted or unknown attempt on the word of an admin, or of the processor that redeemed it.
func (s *Service) Resolve(ctx context.Context, caller Caller, name string, r api.Resolution) (api.Attempt, error) {
	outcome := budget.Outcome{Success: r.Outcome == string(budget.Succeeded), PaymentID: r.PaymentID, Ending: budget.Ending{
		PSPConfirmationID: r.PSPConfirmationID, NetworkConfirmationID: r.NetworkConfirmationID,
		Error: r.Error, ErrorDescription: r.ErrorDescription, DeclineCode: r.DeclineCode,
	}}
	return s.changeAttempt(ctx, caller, name, func(a *budget.Attempt, _ *directory) (budget.Attempt, error) {
		return s.ledger.Resolve(ctx, caller.actor(), a.Key, outcome, r.Note)
	})
}

func (s *Service) changeAttempt(ctx context.Context, caller Caller, name string, change func(*budget.Attempt, *directory) (budget.Attempt, error)) (api.Attempt, error) {
	a, err := s.find(ctx, caller, name)
	if err != nil {
		return api.Attempt{}, err
	}
	parties, err := s.parties.get(ctx)
	if err != nil {
		return api.Attempt{}, err
	}
	changed, err := change(a, parties)
	return attemptView(&changed), err
}
