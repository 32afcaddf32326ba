package verifier

import (
	"context"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// Redeem gives a processor the credential for exactly the payment that a token stands for.
func (s *Service) Redeem(ctx context.Context, caller Caller, request api.Redemption) (api.Grant, error) {
	parties, err := s.parties.get(ctx)
	if err != nil {
		return api.Grant{}, err
	}
	grant, err := s.ledger.Redeem(ctx, budget.Redemption{
		Processor: caller.Client, Account: caller.Account, Token: request.Token,
		TransactionID: request.TransactionID, PayeeID: request.PayeeID, Amount: request.Amount, OpenCheckoutHash: request.OpenCheckoutHash,
		Processors: parties,
	})
	if err != nil {
		return api.Grant{}, err
	}
	return api.Grant{
		Attempt: attemptView(&grant.Attempt), Credential: textOrNull(grant.Credential),
		PaymentMandate: grant.PaymentMandate, IdempotencyKey: grant.Attempt.IdempotencyKey(),
	}, nil
}
