package verifier

import (
	"context"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/receipt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// ApplyReceipt settles or releases on a processor's signed word. The signature is the authentication.
func (s *Service) ApplyReceipt(ctx context.Context, request api.Receipt) (api.ReceiptResult, error) {
	parties, err := s.parties.get(ctx)
	if err != nil {
		return api.ReceiptResult{}, err
	}
	verified, err := receipt.VerifyPayment(request.PaymentReceipt, parties.Trust, s.config.Now())
	if err != nil {
		return api.ReceiptResult{}, err
	}
	claims := verified.Claims()
	settlement, err := s.ledger.Settle(ctx, budget.Report{
		Reference: claims.Reference, Signers: verified.Signers(), Processors: parties,
		Outcome: budget.Outcome{Success: claims.Success, PaymentID: claims.PaymentID, Ending: budget.Ending{
			PSPConfirmationID: claims.PSPConfirmationID, NetworkConfirmationID: claims.NetworkConfirmationID,
			Error: claims.Error, ErrorDescription: claims.ErrorDescription, DeclineCode: claims.DeclineCode, Receipt: verified.Token(),
		}},
	})
	return resultView(&settlement), err
}

func resultView(s *budget.Settlement) api.ReceiptResult {
	return api.ReceiptResult{Outcome: string(s.Effect), AttemptID: s.Attempt.ID, State: string(s.Attempt.State)}
}
