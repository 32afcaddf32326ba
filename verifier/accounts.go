package verifier

import (
	"context"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// PutAccount enrols an account or replaces its settings.
func (s *Service) PutAccount(ctx context.Context, caller Caller, id string, request api.Account) (api.Account, error) {
	if _, err := caller.within(id); err != nil {
		return api.Account{}, err
	}
	if id == api.AnyAccount {
		return api.Account{}, api.BadRequest("%q stands for any account in a key, so no account can have that id", id)
	}
	if err := sameID(id, request.ID); err != nil {
		return api.Account{}, err
	}
	account, err := s.ledger.PutAccount(ctx, caller.actor(), id, budget.Settings{
		Limits:  limitsOf(request.Limits),
		Signers: views(request.Signers, func(signer api.Signer) budget.Signer { return budget.Signer(signer) }),
		Instruments: views(request.Instruments, func(i api.Instrument) budget.Instrument {
			return budget.Instrument{ID: i.ID, Type: i.Type, Label: i.Label, Credentials: i.Credential}
		}),
	})
	if err != nil {
		return api.Account{}, err
	}
	return accountView(&account), nil
}

// sameID lets what was read be written back, id and all.
func sameID(inPath, inBody string) error {
	if inBody != "" && inBody != inPath {
		return api.BadRequest("the body has the id %.200q, but the path has %q", inBody, inPath)
	}
	return nil
}

// Account returns an account's settings, without its credentials.
func (s *Service) Account(ctx context.Context, caller Caller, id string) (api.Account, error) {
	if _, err := caller.within(id); err != nil {
		return api.Account{}, err
	}
	account, err := s.ledger.Account(ctx, id)
	if err != nil {
		return api.Account{}, orNotFound(err, "account", id)
	}
	return accountView(&account), nil
}

// Instruments returns what an account can pay with.
func (s *Service) Instruments(ctx context.Context, caller Caller, id string) (api.Instruments, error) {
	account, err := s.Account(ctx, caller, id)
	return api.Instruments{Instruments: account.Instruments}, err
}

// Accounts lists the accounts by id.
func (s *Service) Accounts(ctx context.Context, _ Caller, page api.Page) (api.Accounts, error) {
	accounts, next, err := s.ledger.Accounts(ctx, pageOf(page))
	return api.Accounts{Accounts: views(accounts, accountView), Next: textOrNull(next)}, err
}

// DeleteAccount forgets an account's settings and credentials. Its history stays.
func (s *Service) DeleteAccount(ctx context.Context, caller Caller, id string) error {
	if _, err := caller.within(id); err != nil {
		return err
	}
	return orNotFound(s.ledger.DeleteAccount(ctx, caller.actor(), id), "account", id)
}

func accountView(a *budget.Account) api.Account {
	return api.Account{
		ID:      a.ID,
		Limits:  limitsView(a.Settings.Limits),
		Signers: views(a.Settings.Signers, func(signer budget.Signer) api.Signer { return api.Signer(signer) }),
		Instruments: views(a.Settings.Instruments, func(i budget.Instrument) api.Instrument {
			return api.Instrument{ID: i.ID, Type: i.Type, Label: i.Label}
		}),
	}
}
