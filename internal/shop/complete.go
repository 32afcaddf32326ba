package shop

import (
	"context"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const maxBodyBytes = 2 << 20

func (s *Shop) complete(w http.ResponseWriter, r *http.Request) {
	var order api.Completion
	if err := json.UnmarshalRead(io.LimitReader(r.Body, maxBodyBytes), &order); err != nil {
		http.Error(w, "the body is not a completion", http.StatusBadRequest)
		return
	}
	// A caller that hangs up must not stop a charge halfway.
	receipts, gate, err := s.completeOnce(context.WithoutCancel(r.Context()), order)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	select {
	case <-gate:
		answer(w, receipts)
	case <-r.Context().Done():
	}
}

// completeOnce gives a token that it has seen the answer that it got before.
func (s *Shop) completeOnce(ctx context.Context, order api.Completion) (_ api.CompletionReceipts, gate <-chan struct{}, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.posts++
	if _, seen := s.answers[order.Token]; !seen {
		grant, err := s.redeem(ctx, order)
		if err != nil {
			return api.CompletionReceipts{}, nil, err
		}
		s.answers[order.Token] = s.charge(grant, order.CheckoutMandate)
	}
	return s.answers[order.Token], s.gate, nil
}

// redeem names the payment from the shop's own checkout, so that a token for any other is refused.
func (s *Shop) redeem(ctx context.Context, order api.Completion) (api.Grant, error) {
	owed, err := s.owed(order)
	if err != nil {
		return api.Grant{}, err
	}
	return s.config.Service.Redeem(ctx, api.Redemption{
		Token: order.Token, TransactionID: owed.TransactionID, PayeeID: s.config.Merchant.Payee.ID, Amount: owed.Amount,
	})
}

func (s *Shop) owed(order api.Completion) (mandate.Payment, error) {
	if order.CheckoutMandate == "" {
		return s.owedFor(order.CheckoutJWT)
	}
	assessment, err := mandate.AssessCheckout(order.CheckoutMandate, s.config.Trust, mandate.Policy{Now: s.config.Merchant.Now()})
	if err != nil {
		return mandate.Payment{}, err
	}
	if assessment.Refusal != nil {
		return mandate.Payment{}, assessment.Refusal
	}
	return assessment.Payment, nil
}

func (s *Shop) owedFor(checkoutJWT string) (mandate.Payment, error) {
	jwt, err := sdjwt.ParseJWT(checkoutJWT)
	if err != nil {
		return mandate.Payment{}, err
	}
	if _, err := s.config.Trust.Signers(mandate.MerchantRole, jwt, "", s.config.Merchant.Now()); err != nil {
		return mandate.Payment{}, err
	}
	cart, err := mandate.ParseCheckout(checkoutJWT)
	if err != nil {
		return mandate.Payment{}, err
	}
	total, _ := cart.Total()
	return mandate.Payment{TransactionID: sdjwt.SHA256.Sum(checkoutJWT), Amount: total}, nil
}

func (s *Shop) charge(grant api.Grant, checkoutMandate string) api.CompletionReceipts {
	if s.declines {
		s.declines = false
		return api.CompletionReceipts{PaymentReceipt: s.config.Processor.Declined(grant.Attempt.Reference)}
	}
	s.charges = append(s.charges, Charge{IdempotencyKey: grant.IdempotencyKey, Amount: grant.Attempt.Amount})
	receipts := api.CompletionReceipts{PaymentReceipt: s.config.Processor.Paid(grant.Attempt.Reference)}
	if checkoutMandate != "" {
		receipts.CheckoutReceipt = s.config.Merchant.Ordered(fixtures.Reference(checkoutMandate))
	}
	return receipts
}
