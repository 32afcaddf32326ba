package verifier

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	maxFound       = 50
	maxSearchBytes = 4096 // longer than any id
)

// Search finds, for an auditor or admin, what has a text as its id, reference, transaction_id,
// payment_id or account name. White space around the text is ignored.
func (s *Service) Search(ctx context.Context, caller Caller, text string) (api.Found, error) {
	text = strings.TrimSpace(text)
	if text == "" || len(text) > maxSearchBytes || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return api.Found{}, nil
	}
	attempts, attemptErr := s.ledger.AttemptsMatching(ctx, caller.Account, text, maxFound+1)
	exceptions, exceptionErr := s.ledger.ExceptionsMatching(ctx, caller.Account, text, maxFound+1)
	attempts = slices.DeleteFunc(attempts, func(a *budget.Attempt) bool { return !caller.seesAttempt(a) })
	found := api.Found{
		Attempts:   views(attempts[:min(len(attempts), maxFound)], attemptView),
		Exceptions: views(exceptions[:min(len(exceptions), maxFound)], exceptionView),
		More:       max(len(attempts), len(exceptions)) > maxFound,
	}
	m, mandateErr := s.findMandate(ctx, caller, text)
	if mandateErr == nil {
		found.Mandates = []api.Mandate{mandateView(m)}
	}
	account, accountErr := s.ledger.Account(ctx, text)
	if accountErr == nil && caller.reaches(text) {
		found.Accounts = []api.Account{accountView(&account)}
	}
	for _, err := range []error{attemptErr, exceptionErr, mandateErr, accountErr} {
		if err != nil && !errors.Is(err, budget.ErrNotFound) {
			return api.Found{}, err
		}
	}
	return found, nil
}
