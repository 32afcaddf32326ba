package verifier

import (
	"context"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// SetLimits replaces an account's limits. It leaves a freeze as it is, unless they freeze the account.
func (s *Service) SetLimits(ctx context.Context, caller Caller, id string, request api.Limits) (api.Account, error) {
	return s.editLimits(ctx, caller, id, func(old budget.Limits) budget.Limits {
		limits := limitsOf(request)
		limits.Frozen = limits.Frozen || old.Frozen
		return limits
	})
}

// Freeze stops or resumes one account's new presentations and first redemptions.
func (s *Service) Freeze(ctx context.Context, caller Caller, id string, request api.Freeze) (api.Account, error) {
	return s.editLimits(ctx, caller, id, func(limits budget.Limits) budget.Limits {
		limits.Frozen = *request.Frozen
		return limits
	})
}

func (s *Service) editLimits(ctx context.Context, caller Caller, id string, edit func(budget.Limits) budget.Limits) (api.Account, error) {
	if _, err := caller.within(id); err != nil {
		return api.Account{}, err
	}
	account, err := s.ledger.EditLimits(ctx, caller.actor(), id, edit)
	if err != nil {
		return api.Account{}, orNotFound(err, "account", id)
	}
	return accountView(&account), nil
}

// Review approves or denies an attempt that waits for a person.
func (s *Service) Review(ctx context.Context, caller Caller, name string, r api.Review) (api.Attempt, error) {
	return s.changeAttempt(ctx, caller, name, func(a *budget.Attempt, parties *directory) (budget.Attempt, error) {
		reviewed, err := s.ledger.Review(ctx, caller.actor(), a.Key, *r.Approve, r.Note, parties)
		if err == nil {
			s.wakeQuote(ctx, a.Account, a.ID)
		}
		return reviewed, err
	})
}

func limitsOf(l api.Limits) budget.Limits {
	limits := budget.Limits{Frozen: l.Frozen, PerPayment: l.PerPayment, PerDay: l.PerDay, ReviewNewPayees: l.ReviewNewPayees}
	if l.Attempts != nil {
		limits.Attempts = budget.Velocity{Count: l.Attempts.Count, Window: l.Attempts.WindowSeconds}
	}
	return limits
}

func limitsView(l budget.Limits) api.Limits {
	view := api.Limits{Frozen: l.Frozen, PerPayment: l.PerPayment, PerDay: l.PerDay, ReviewNewPayees: l.ReviewNewPayees}
	if l.Attempts != (budget.Velocity{}) {
		view.Attempts = &api.Velocity{Count: l.Attempts.Count, WindowSeconds: l.Attempts.Window}
	}
	return view
}
