package verifier

import (
	"context"
	"strings"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/receipt"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// ApplyReceipt acts on a processor's or a merchant's signed word. The signature is the authentication.
func (s *Service) ApplyReceipt(ctx context.Context, request api.Receipt) (api.ReceiptResult, error) {
	parties, err := s.parties.get(ctx)
	if err != nil {
		return api.ReceiptResult{}, err
	}
	var result budget.Settlement
	if request.CheckoutReceipt != "" {
		result, err = s.reportOrder(ctx, parties, request)
	} else {
		result, err = s.settle(ctx, parties, request.PaymentReceipt)
	}
	return api.ReceiptResult{Outcome: string(result.Effect), AttemptID: result.Attempt.ID, State: string(result.Attempt.State)}, err
}

func (s *Service) settle(ctx context.Context, parties *directory, token string) (budget.Settlement, error) {
	report, err := s.verifyReport(ctx, parties, token)
	if err != nil {
		return budget.Settlement{}, err
	}
	return s.ledger.Settle(ctx, report)
}

func (s *Service) verifyReport(ctx context.Context, parties *directory, token string) (budget.Report, error) {
	verified, err := verifyWithKeys(ctx, parties, func(trust *mandate.Trust) (*receipt.VerifiedPayment, error) {
		return receipt.VerifyPayment(token, trust, s.config.Now())
	})
	if err != nil {
		return budget.Report{}, err
	}
	claims := verified.Claims()
	return budget.Report{
		Reference: claims.Reference, Signers: verified.Signers(), Processors: parties,
		Outcome: budget.Outcome{Success: claims.Success, PaymentID: claims.PaymentID, Ending: budget.Ending{
			PSPConfirmationID: claims.PSPConfirmationID, NetworkConfirmationID: claims.NetworkConfirmationID,
			Error: claims.Error, ErrorDescription: claims.ErrorDescription, DeclineCode: claims.DeclineCode, Receipt: verified.Token(),
		}},
	}, nil
}

func (s *Service) reportOrder(ctx context.Context, parties *directory, request api.Receipt) (budget.Settlement, error) {
	verified, err := verifyWithKeys(ctx, parties, func(trust *mandate.Trust) (*receipt.VerifiedCheckout, error) {
		return receipt.VerifyCheckout(request.CheckoutReceipt, trust, s.config.Now())
	})
	if err != nil {
		return budget.Settlement{}, err
	}
	claims, token := verified.Claims(), verified.Token()
	report := budget.OrderReport{
		Reference: claims.Reference, Success: claims.Success, OrderID: claims.OrderID, Receipt: token,
		ContentID: sdjwt.ContentID(token[:strings.LastIndexByte(token, '.')], 0),
		Signers:   verified.Signers(), Lists: parties.trust().Lists,
	}
	if request.CheckoutMandate != "" {
		report.CheckoutMandate = request.CheckoutMandate
		if report.TransactionID, err = checkoutNamed(claims.Reference, request.CheckoutMandate); err != nil {
			return budget.Settlement{}, err
		}
	}
	return s.ledger.ReportOrder(ctx, report)
}

// checkoutNamed returns the hash of a Checkout Mandate's checkout. The merchant's signed reference
// vouches for the mandate, which need not verify: an error receipt may be about just that.
func checkoutNamed(reference, checkoutMandate string) (string, error) {
	forms, hash, err := mandate.IdentifyCheckout(checkoutMandate)
	if err == nil && reference != forms.SDHash && reference != forms.JWT && reference != forms.Presentation {
		return "", mandate.Refuse(mandate.ReferenceUnknown, "the receipt's reference %q is no form of the checkout_mandate that came with it", reference)
	}
	return hash, err
}
